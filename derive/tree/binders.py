"""Nodes that bind a variable. Outer assumptions say nothing of a bound variable, even one of the same name."""

from enum import StrEnum
from typing import ClassVar

from derive.tree.base import Expr, Symbol, node
from derive.tree.shapes import ONE, SCALAR, Shape, Size, require


@node
class Binder(Expr):
    variable: Symbol
    body: Expr
    scoped: ClassVar[tuple[str, ...]] = ("variable", "body")

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return (self.variable,)

    def checked_shape(self) -> Shape:
        return self.body.shape


class FoldKind(StrEnum):
    SUM = "\\sum"
    PRODUCT = "\\prod"
    MAX = "\\max"
    MIN = "\\min"


@node
class Fold(Binder):
    """Over the integers from `low` to `high`, which may be infinite. Empty when `high` is below `low`."""

    low: Expr
    high: Expr
    kind: FoldKind = FoldKind.SUM

    def checked_shape(self) -> Shape:
        body = self.body.shape
        fits = self.kind is FoldKind.SUM or (body.is_square if self.kind is FoldKind.PRODUCT else body == SCALAR)
        require(fits, f"cannot take {self.kind} of {{}}", body)
        return body


@node
class Stack(Binder):
    """The vector or matrix whose rows are `body` for `variable` from 1 to `count`."""

    count: Size

    def checked_shape(self) -> Shape:
        require(self.body.shape.rows == ONE, "cannot stack {} as a row", self.body.shape)
        return Shape(self.count, self.body.shape.columns)


@node
class Integral(Binder):
    low: Expr
    high: Expr

    def checked_shape(self) -> Shape:
        require(self.variable.shape == SCALAR, "a variable of integration is 1×1, not {}", self.variable.shape)
        return self.body.shape


@node
class Limit(Binder):
    """From above (`side` 1), below (-1) or both (0), within the values that the variable's properties allow."""

    target: Expr
    side: int = 0


@node
class Derivative(Binder):
    """Differentiates with every entry of `variable` free, then evaluates at `point`. Build it with `derivative`.

    A gradient has the variable's shape, a Jacobian one row for each output; order 2 is the Hessian of a scalar.
    """

    point: Expr
    order: int = 1

    def checked_shape(self) -> Shape:
        body, variable = self.body.shape, self.variable.shape
        require(self.point.shape == variable, "the variable is {} and the point is {}", variable, self.point.shape)
        if variable == SCALAR:
            return body
        if body == SCALAR and self.order == 1:
            return variable
        fits = variable.is_column and (body.is_column if self.order == 1 else body == SCALAR and self.order == 2)
        require(fits, "the derivative of {} by {} is not a matrix", body, variable)
        return Shape(body.rows if self.order == 1 else variable.rows, variable.rows)


class OptimumKind(StrEnum):
    MIN = "\\min"
    MAX = "\\max"
    INF = "\\inf"
    SUP = "\\sup"
    ARGMIN = "\\arg\\min"
    ARGMAX = "\\arg\\max"


@node
class Optimum(Binder):
    """Over all values that the variable's properties allow. A minimiser is defined where there is exactly one."""

    kind: OptimumKind

    def checked_shape(self) -> Shape:
        require(self.body.shape == SCALAR, "an objective is 1×1, not {}", self.body.shape)
        return self.variable.shape if self.kind in (OptimumKind.ARGMIN, OptimumKind.ARGMAX) else SCALAR
