"""Nodes that bind nothing: numbers, matrix algebra, functions and relations."""

from enum import StrEnum
from fractions import Fraction

from derive.tree.base import Expr, Symbol, node
from derive.tree.shapes import ONE, SCALAR, Shape, Size, require


@node
class Number(Expr):
    value: Fraction


@node
class Constant(Expr):
    """`e`, `\\pi` or `\\infty`, by its LaTeX."""

    name: str


E, PI, INFINITY = Constant("e"), Constant("\\pi"), Constant("\\infty")


@node
class Identity(Expr):
    size: Size

    def checked_shape(self) -> Shape:
        return Shape(self.size, self.size)


@node
class Filled(Expr):
    """A matrix of zeros or of ones."""

    value: int
    declared_shape: Shape

    def checked_shape(self) -> Shape:
        return self.declared_shape


@node
class Named(Expr):
    """A use of a definition. It means `body`, in which the arguments are already in place.

    `name` and `arguments` only say how to print it: each `#1`, `#2` in `name` stands for an argument, as in
    `R(#1)` or `c_{#1}`.
    """

    name: str
    arguments: tuple[Expr, ...]
    body: Expr

    def checked_shape(self) -> Shape:
        return self.body.shape


@node
class Opaque(Expr):
    """A subterm that is not understood: some unknown function of `arguments`, named and printed like `Named`.

    A claim that holds for every such function holds. One that fails for some is not thereby false.
    """

    name: str
    arguments: tuple[Expr, ...]
    declared_shape: Shape = SCALAR

    def checked_shape(self) -> Shape:
        return self.declared_shape


@node
class Sum(Expr):
    """A subtracted term is a `Negation`."""

    terms: tuple[Expr, ...]

    def checked_shape(self) -> Shape:
        first = self.terms[0].shape
        for term in self.terms:
            require(term.shape == first, "cannot add {} and {}", first, term.shape)
        return first


@node
class Negation(Expr):
    operand: Expr

    def checked_shape(self) -> Shape:
        return self.operand.shape


def product_shape(left: Shape, right: Shape) -> Shape:
    if left == SCALAR or right == SCALAR:
        return right if left == SCALAR else left
    require(left.columns == right.rows, "cannot multiply {} by {}", left, right)
    return Shape(left.rows, right.columns)


@node
class Product(Expr):
    """Multiplies from the left. A factor, or the product so far, whose shape is 1×1 acts as a scalar."""

    factors: tuple[Expr, ...]

    def checked_shape(self) -> Shape:
        result = SCALAR
        for factor in self.factors:
            result = product_shape(result, factor.shape)
        return result


@node
class Quotient(Expr):
    numerator: Expr
    denominator: Expr

    def checked_shape(self) -> Shape:
        shapes = self.numerator.shape, self.denominator.shape
        require(shapes[1] == SCALAR, "cannot divide {} by {}", *shapes)
        return shapes[0]


@node
class Power(Expr):
    """Also the inverse. A fractional power of a matrix is defined where the matrix is positive semidefinite."""

    base: Expr
    exponent: Expr

    def checked_shape(self) -> Shape:
        require(self.exponent.shape == SCALAR, "an exponent is 1×1, not {}", self.exponent.shape)
        require(self.base.shape.is_square, "a power or inverse needs a square matrix, not {}", self.base.shape)
        return self.base.shape


@node
class Transpose(Expr):
    operand: Expr

    def checked_shape(self) -> Shape:
        return self.operand.shape.transposed


class Function(StrEnum):
    """Functions of scalars."""

    EXP = "exp"
    LOG = "log"
    SQRT = "sqrt"
    ABS = "abs"
    SIGN = "sign"
    FLOOR = "floor"
    SIN = "sin"
    COS = "cos"
    TAN = "tan"
    ARCSIN = "arcsin"
    ARCCOS = "arccos"
    ARCTAN = "arctan"
    SINH = "sinh"
    COSH = "cosh"
    TANH = "tanh"
    ERF = "erf"
    GAMMA = "gamma"
    DIGAMMA = "digamma"
    FACTORIAL = "factorial"
    BINOMIAL = "binomial"
    MIN = "min"
    MAX = "max"


@node
class Call(Expr):
    """BINOMIAL takes two arguments, MIN and MAX two or more, the others one."""

    function: Function
    arguments: tuple[Expr, ...]

    def checked_shape(self) -> Shape:
        for argument in self.arguments:
            require(argument.shape == SCALAR, self.function + " needs 1×1, not {}", argument.shape)
        return SCALAR


class Operator(StrEnum):
    """Functions of matrices. The extreme eigenvalues are defined where the matrix is symmetric."""

    TRACE = "trace"
    DETERMINANT = "determinant"
    LARGEST_EIGENVALUE = "largest eigenvalue"
    SMALLEST_EIGENVALUE = "smallest eigenvalue"
    RANK = "rank"
    PSEUDOINVERSE = "pseudo-inverse"
    VEC = "vec"
    DIAG = "diag"  # a vector to its diagonal matrix, a square matrix to its diagonal as a column
    KRONECKER = "Kronecker product"
    HADAMARD = "Hadamard product"
    INNER = "inner product"  # the sum of the entrywise products


@node
class Operation(Expr):
    operator: Operator
    operands: tuple[Expr, ...]

    def checked_shape(self) -> Shape:
        first, last = self.operands[0].shape, self.operands[-1].shape
        match self.operator:
            case Operator.RANK:
                return SCALAR
            case Operator.PSEUDOINVERSE:
                return first.transposed
            case Operator.VEC:
                return Shape(first.rows * first.columns, ONE)
            case Operator.KRONECKER:
                return Shape(first.rows * last.rows, first.columns * last.columns)
            case Operator.HADAMARD | Operator.INNER:
                require(first == last, f"no {self.operator} of {{}} and {{}}", first, last)
                return first if self.operator is Operator.HADAMARD else SCALAR
            case Operator.DIAG if first.is_vector:
                length = first.rows * first.columns
                return Shape(length, length)
        require(first.is_square, f"the {self.operator} needs a square matrix, not {{}}", first)
        return Shape(first.rows, ONE) if self.operator is Operator.DIAG else SCALAR


class NormKind(StrEnum):
    """On a matrix, ONE, TWO and INFINITY are the induced norms. A row counts as a vector."""

    ONE = "1"
    TWO = "2"
    INFINITY = "\\infty"
    FROBENIUS = "F"
    NUCLEAR = "*"


@node
class Norm(Expr):
    """With a `weight` M it is the root of vᵀMv. Its even powers are powers of vᵀMv, whatever the sign of that."""

    operand: Expr
    kind: NormKind = NormKind.TWO
    weight: Expr | None = None

    def checked_shape(self) -> Shape:
        if self.weight is not None:
            vector, weight = self.operand.shape, self.weight.shape
            fits = vector.is_column and weight == Shape(vector.rows, vector.rows)
            require(fits, "no norm of {} with a weight of {}", vector, weight)
        return SCALAR


@node
class Entry(Expr):
    """An entry, counted from 1; with one index left out, a whole row or column. Undefined out of range."""

    matrix: Expr
    row: Expr | None
    column: Expr | None

    def checked_shape(self) -> Shape:
        for index in (self.row, self.column):
            if index is not None:
                require(index.shape == SCALAR, "an index is 1×1, not {}", index.shape)
        rows, columns = self.matrix.shape
        return Shape(rows if self.row is None else ONE, columns if self.column is None else ONE)


@node
class Member(Expr):
    """One matrix of a family, counted from 1."""

    family: Symbol
    index: Expr

    def checked_shape(self) -> Shape:
        return self.family.shape


@node
class Blocks(Expr):
    """A matrix written out, in entries or blocks."""

    rows: tuple[tuple[Expr, ...], ...]

    def checked_shape(self) -> Shape:
        top = self.rows[0]
        for row in self.rows:
            require(len(row) == len(top), f"one row has {len(top)} blocks and another {len(row)}")
            for block, above in zip(row, top, strict=True):
                require(block.shape.rows == row[0].shape.rows, "cannot put {} beside {}", block.shape, row[0].shape)
                require(block.shape.columns == above.shape.columns, "cannot put {} below {}", block.shape, above.shape)
        none = Size.of(0)
        return Shape(sum((row[0].shape.rows for row in self.rows), none), sum((b.shape.columns for b in top), none))


class Sign(StrEnum):
    """The orders compare scalars. The Loewner orders also assert that the difference is symmetric."""

    EQUAL = "="
    UNEQUAL = "\\ne"
    LESS = "<"
    AT_MOST = "\\le"
    GREATER = ">"
    AT_LEAST = "\\ge"
    PRECEDES = "\\prec"
    PRECEDES_OR_EQUAL = "\\preceq"
    SUCCEEDS = "\\succ"
    SUCCEEDS_OR_EQUAL = "\\succeq"
    DISTRIBUTED = "\\sim"  # the right side is a law; so is the left, when two laws are said to be equal


ORDERS = (Sign.LESS, Sign.AT_MOST, Sign.GREATER, Sign.AT_LEAST)
LOEWNER_ORDERS = (Sign.PRECEDES, Sign.PRECEDES_OR_EQUAL, Sign.SUCCEEDS, Sign.SUCCEEDS_OR_EQUAL)


@node
class Relation(Expr):
    """A claim, an assumption, or the event of a probability."""

    sign: Sign
    left: Expr
    right: Expr

    def checked_shape(self) -> Shape:
        left, right = self.left.shape, self.right.shape
        require(left == right, "the left side is {} and the right side is {}", left, right)
        require(self.sign not in ORDERS or left == SCALAR, "this order compares 1×1 with 1×1, not {}", left)
        require(self.sign not in LOEWNER_ORDERS or left.is_square, "this order needs square matrices, not {}", left)
        return SCALAR
