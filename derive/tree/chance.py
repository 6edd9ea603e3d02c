"""Laws, and the nodes that average over random symbols."""

from enum import StrEnum
from typing import ClassVar

from derive.tree.base import Expr, Symbol, node
from derive.tree.shapes import ONE, SCALAR, Shape, Size, require


class LawKind(StrEnum):
    """Each with its parameters in order."""

    NORMAL = "normal"  # mean, covariance (which may be singular)
    MATRIX_NORMAL = "matrix normal"  # mean, covariance between rows, covariance between columns
    WISHART = "Wishart"  # degrees of freedom, scale matrix
    CHI_SQUARED = "chi-squared"  # degrees of freedom, and optionally the noncentrality
    BERNOULLI = "Bernoulli"  # p
    BINOMIAL = "binomial"  # n, p
    POISSON = "Poisson"  # rate
    UNIFORM = "uniform"  # low, high
    EXPONENTIAL = "exponential"  # rate
    GAMMA = "gamma"  # shape, rate
    BETA = "beta"  # alpha, beta
    STUDENT = "Student"  # degrees of freedom
    FISHER = "Fisher"  # two degrees of freedom
    MOMENTS = "any law with this mean and covariance"  # mean, covariance
    SECOND_MOMENT = "any law with this second moment"  # E[x xᵀ]
    ANY = "any law"  # a zero of its shape; all symbols of this kind may depend on one another


@node
class Law(Expr):
    """It has the shape of what it draws, and is defined where its parameters are valid."""

    kind: LawKind
    parameters: tuple[Expr, ...]

    def checked_shape(self) -> Shape:
        shapes = [parameter.shape for parameter in self.parameters]
        first = shapes[0]
        match self.kind:
            case LawKind.ANY:
                return first
            case LawKind.SECOND_MOMENT:
                require(first.is_square, "a second moment is square, not {}", first)
                return Shape(first.rows, ONE)
            case LawKind.WISHART:
                require(first == SCALAR and shapes[1].is_square, "no Wishart law with parameters {} and {}", *shapes)
                return shapes[1]
            case LawKind.NORMAL | LawKind.MOMENTS | LawKind.MATRIX_NORMAL:
                require(len(shapes) == 3 or first.is_column, "a mean is a column, not {}", first)
                for size, covariance in zip(first, shapes[1:], strict=False):
                    require(
                        covariance == Shape(size, size), "the mean is {} and the covariance is {}", first, covariance
                    )
                return first
        for parameter in shapes:
            require(parameter == SCALAR, f"a parameter of the {self.kind} law is 1×1, not {{}}", parameter)
        return SCALAR


@node
class Rows(Expr):
    """The law of a matrix of `count` independent rows, each a transposed draw of `law`: also an i.i.d. sample."""

    law: Law
    count: Size

    def checked_shape(self) -> Shape:
        require(self.law.shape.is_column, "a row cannot have a law of shape {}", self.law.shape)
        return Shape(self.count, self.law.shape.rows)


@node
class Average(Expr):
    """Averages over the random symbols `over`, on the condition that `given` equals `observed`.

    The symbols are bound in `operands` and `given` but not in `observed`, so E[x | y] has y in both places and is
    itself random. Build these with `expectation`, `covariance` and `probability`.
    """

    operands: tuple[Expr, ...]
    over: tuple[Symbol, ...]
    given: tuple[Expr, ...] = ()
    observed: tuple[Expr, ...] = ()
    scoped: ClassVar[tuple[str, ...]] = ("operands", "over", "given")

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return self.over


@node
class Expectation(Average):
    """Of its one operand. Undefined unless it converges absolutely."""

    def checked_shape(self) -> Shape:
        return self.operands[0].shape


@node
class Covariance(Average):
    """Of two columns, or of one with itself."""

    def checked_shape(self) -> Shape:
        for operand in self.operands:
            require(operand.shape.is_column, "a covariance needs columns, not {}", operand.shape)
        return Shape(self.operands[0].shape.rows, self.operands[-1].shape.rows)


@node
class Probability(Average):
    """That all its operands, which are relations, hold."""


@node
class Conditioned(Expr):
    """The left side of a claim about a conditional law: `x | y ~ ...`."""

    operand: Expr
    given: tuple[Expr, ...]

    def checked_shape(self) -> Shape:
        return self.operand.shape
