"""The meaning of each kind of parse."""

from fractions import Fraction

from derive.document.events import FormulaError
from derive.read.meaning.calculus import folded, fraction_derivative
from derive.read.meaning.calls import apply_value
from derive.read.meaning.chance import average, law_value
from derive.read.meaning.domains import between_limits
from derive.read.meaning.dots import is_dots, progression
from derive.read.meaning.indices import entry_of, name_value
from derive.read.meaning.interpreter import MAX_NODES, Interpreter, NotUnderstood
from derive.read.meaning.matrices import matrix_value, tuple_value
from derive.read.meaning.names import binding, is_model, known, opaque_term, variable
from derive.read.meaning.products import product_value
from derive.read.meaning.runs import is_derivative, structured
from derive.read.meaning.sizes import Firmness
from derive.read.scope import is_name
from derive.read.syntax import Kind, Syntax, cover
from derive.read.vocabulary import TRANSPOSES, is_bold, is_capital, is_constant_word
from derive.tree import (
    SCALAR,
    Call,
    Constant,
    Expr,
    Filled,
    FoldKind,
    Function,
    Negation,
    Norm,
    NormKind,
    Operation,
    Operator,
    Power,
    Product,
    Quotient,
    ShapeError,
    Sum,
    Transpose,
    add,
    determinant,
    inverse,
    number,
    substitute,
    walk,
)

_NORMS = {
    "1": NormKind.ONE,
    "2": NormKind.TWO,
    "\\infty": NormKind.INFINITY,
    "F": NormKind.FROBENIUS,
    "\\mathrm{Fro}": NormKind.FROBENIUS,
    "\\mathrm{op}": NormKind.TWO,
    "*": NormKind.NUCLEAR,
}


class Reader(Interpreter):
    def value(self, syntax: Syntax) -> Expr:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise FormulaError(f"with its definitions written out, the formula has more than {MAX_NODES} parts")
        try:
            meaning = self._meaning(syntax)
        except NotUnderstood as error:
            if syntax.kind not in (Kind.APPLY, Kind.FRACTION, Kind.MATRIX, Kind.SUP, Kind.RUN):
                error.span = error.span or syntax.span
                raise
            meaning = opaque_term(self, syntax, str(error))
        except ShapeError as error:
            # A span inside a definition belongs to another line.
            if error.span is None or not syntax.span[0] <= error.span[0] <= error.span[1] <= syntax.span[1]:
                error.span = syntax.span
            raise
        return meaning if meaning.span == syntax.span else meaning.at_span(syntax.span)

    def _meaning(self, syntax: Syntax) -> Expr:
        children = syntax.children
        match syntax.kind:
            case Kind.NUMBER:
                return number(Fraction(syntax.text))
            case Kind.NAME:
                if self.choices.get("constants") and is_constant_word(syntax):
                    return number(0)
                return name_value(self, syntax)
            case Kind.SUB:
                return self._subscripted(syntax)
            case Kind.SUP:
                return self._raised(syntax)
            case Kind.PRIME:
                return self._primed(syntax)
            case Kind.FACTORIAL:
                return Call(Function.FACTORIAL, (self.scalar(children[0]),))
            case Kind.GROUP:
                return self._group(syntax, None)
            case Kind.SUM:
                return self._sum(syntax)
            case Kind.NEGATION:
                return Negation(self.value(children[0]))
            case Kind.RUN:
                return product_value(self, structured(self, children))
            case Kind.APPLY:
                return apply_value(self, syntax)
            case Kind.FRACTION if is_derivative(syntax):
                return fraction_derivative(self, syntax, None)
            case Kind.FRACTION:
                numerator, denominator = self.value(children[0]), self.scalar(children[1])
                return Quotient(self.fit(numerator), denominator)
            case Kind.BINOMIAL:
                return Call(Function.BINOMIAL, tuple(map(self.scalar, children)))
            case Kind.ROOT:
                radicand = self.square(self.closed(self.value(children[0])))
                if radicand.shape == SCALAR and len(children) == 1:
                    return Call(Function.SQRT, (radicand,))
                return Power(radicand, Quotient(number(1), self.scalar(children[1]) if children[1:] else number(2)))
            case Kind.MATRIX:
                return matrix_value(self, children)
            case Kind.LAW:
                return law_value(self, children[0] if syntax.text == "of" else syntax)
        raise NotUnderstood(f"{syntax.key} is not understood here", syntax.span)

    def _sum(self, syntax: Syntax) -> Expr:
        terms = syntax.children
        if not any(map(is_dots, terms)):
            values = [self.value(term) for term in terms]
            return Sum(self.alike(self._with_intercept(syntax, values)))
        pattern = progression(terms, "\\kappa")
        series = folded(self, FoldKind.SUM, [(pattern.variable, pattern.low, pattern.high)], pattern.term)
        series = series.at_span(cover(terms[pattern.start], terms[pattern.stop - 1]))
        return add(
            *self.alike([*map(self.value, terms[: pattern.start]), series, *map(self.value, terms[pattern.stop :])])
        )

    def _with_intercept(self, syntax: Syntax, values: list[Expr]) -> list[Expr]:
        """In a model such as `y = b_0 + b_1 x + e`, a leading scalar is added to each entry."""
        entry = self.scope.entries.get(self.unfolding[-1]) if self.unfolding else None
        if entry is None or not is_model(self, entry) or not syntax.children[0].key.endswith("_0"):
            return values
        noise, intercept = self.fit(values[-1]).shape, self.closed(values[0])
        if intercept.shape == SCALAR != noise and not self.is_open(values[-1]):
            return [Product((intercept, Filled(1, noise))), *values[1:]]
        return values

    def _subscripted(self, syntax: Syntax) -> Expr:
        base, script = syntax.children
        if base.kind is Kind.GROUP and base.text in ("\\|", "\\langle"):
            return self._group(base, script)
        if base.core.kind in (Kind.NAME, Kind.NUMBER):
            return name_value(self, syntax)
        if base.is_bracket and script.key == "+":
            return Call(Function.MAX, (self.scalar(base), number(0)))
        if script.kind is Kind.RELATION and script.text == "=":
            point = self.value(script.children[1])
            with binding(self, script.children[0], point.shape) as (symbol, _):
                value = self.value(base.children[0] if base.text == "|" else base)
            return substitute(self.fit(value), {self.sizes.fit(symbol): self.fit(point)})
        if (entry := entry_of(self, self.value(base), script)) is None:
            raise NotUnderstood(f"the subscript {script.key} is not understood", script.span)
        return entry

    def _raised(self, syntax: Syntax) -> Expr:
        base, script = syntax.children
        if base.core.kind is Kind.NAME and (meaning := known(self, syntax.key)) is not None:
            return meaning
        if (difference := between_limits(self, syntax)) is not None:
            return difference
        if script.key in TRANSPOSES and not self._is_exponent(base, script):
            return self._transposed(base, self.value(base))
        if (
            script.kind is Kind.NEGATION
            and script.children[0].key in TRANSPOSES
            and not self._is_exponent(base, script)
        ):
            return Transpose(inverse(self.square(self.value(base), Firmness.LIKELY)))
        if script.key in ("+", "\\dagger"):
            return self._pseudoinverse(syntax)
        if self._names_block(base, script):
            return variable(self, syntax.key)
        if is_name(syntax) and not self._is_power(base, script):
            return name_value(self, syntax)
        value = self.value(base)
        if script.key == "t" and not self.knows("t") and value.shape.is_vector and value.shape != SCALAR:
            return Transpose(value)
        exponent = self.scalar(script)
        if isinstance(value, Constant) and exponent.shape != SCALAR:
            raise NotUnderstood("the exponential of a matrix is not understood", syntax.span)
        if value.shape.is_vector and value.shape != SCALAR and self.undeclared and script.key != "-1":
            raise NotUnderstood("a power of a vector is not understood", syntax.span)
        return Power(self.square(self.closed(value)), exponent)

    def _pseudoinverse(self, syntax: Syntax) -> Expr:
        value = self.closed(self.value(syntax.children[0]))
        if value.shape == SCALAR:
            raise NotUnderstood(f"{syntax.key} of a scalar is not understood", syntax.span)
        return Operation(Operator.PSEUDOINVERSE, (value,))

    def _is_exponent(self, base: Syntax, script: Syntax) -> bool:
        """Whether a plain T is a number here and not the transpose."""
        letter = script.children[0] if script.kind is Kind.NEGATION else script
        if letter.key != "T" or letter.marks or not (self.knows("T") or "T" in self.setting.usage.ready().sizes):
            return False
        value = self.value(base)
        if not (value.shape.is_square or self.is_open(value)):
            return False
        return bool(self.choose("T", "", "the other meaning of ^T")) != (value.shape == SCALAR or self.is_open(value))

    def _names_block(self, base: Syntax, script: Syntax) -> bool:
        """Beside `A_{12}`, `A^{12}` is a block of another matrix, mostly of the inverse."""
        if script.key not in ("11", "12", "21", "22") or not is_capital(base.key):
            return False
        return f"{base.key}_{{{script.key}}}" in self.usage.values

    def _is_power(self, base: Syntax, script: Syntax) -> bool:
        """Whether a superscript that looks like a label, as in `x^{(n-1)}` or `A^{NT}`, is an exponent."""
        if base.key == "e" and not self.knows("e"):
            return script.kind is not Kind.MARK and script.unwrapped.key not in ("i", "j", "k", "n")
        entries = self.scope.entries
        letters = [node.key for node in script.walk() if node.kind is Kind.NAME]
        return script.kind is Kind.RUN and all(key in entries and entries[key].declared for key in letters)

    def _transposed(self, base: Syntax, value: Expr) -> Expr:
        if is_name(base) and (is_bold(base.key) or is_capital(base.key)):
            self.transposed[base.key] = value
        return Transpose(self.column(value, Firmness.LIKELY) if self.is_open(value) else value)

    def _primed(self, syntax: Syntax) -> Expr:
        base = syntax.children[0]
        if (meaning := known(self, syntax.key)) is not None:
            return meaning
        value = self.value(base)
        if is_name(base):
            usage = self.setting.usage.ready()
            renamed = value.shape == SCALAR or (usage.writes_transposes and not self.knows(base.key))
            if usage.writes_transposes and value.shape != SCALAR:
                renamed ^= bool(self.choose("prime " + base.key, "", f"the other meaning of {syntax.key}", weak=True))
            if renamed:
                return variable(self, syntax.key)
        elif value.shape == SCALAR and all(node.shape == SCALAR for node in walk(value)):
            raise NotUnderstood("a prime on a scalar may be a derivative", syntax.span)
        return self._transposed(base, value)

    def _group(self, group: Syntax, script: Syntax | None) -> Expr:
        if group.text == "\\langle":
            if not group.marks:
                return average(self, "mean", script, group)
            if group.marks != (",",) or script is not None and script.key != "F":
                raise NotUnderstood("this inner product is not understood", group.span)
            operands = [self.value(child) for child in group.children]
            return Operation(Operator.INNER, self.alike([self._vector(operand) for operand in operands]))
        if group.marks:
            return tuple_value(self, group)
        inner = group.children[0]
        if group.text == "(" and self._is_row_of_columns(inner):
            return matrix_value(self, [Syntax(Kind.ROW, inner.children, inner.span)])
        value = self.value(inner)
        if group.text == "\\|":
            return self._norm(self._vector(value), script)
        if group.text == "\\lfloor":
            return Call(Function.FLOOR, (self.shaped(value, SCALAR),))
        if group.text != "|":
            return value
        value = self.closed(value)
        if value.shape == SCALAR:
            return Call(Function.ABS, (value,))
        return Norm(value) if value.shape.is_vector else determinant(self.square(value, Firmness.FIRM))

    def _is_row_of_columns(self, inner: Syntax) -> bool:
        """`(a_1 \\; a_2)`: columns set side by side, with the spaces that said so dropped."""
        if inner.kind is not Kind.RUN or not all(item.kind is Kind.SUB and is_name(item) for item in inner.children):
            return False
        if len({item.core.key for item in inner.children}) > 1:
            return False
        shape = self.value(inner.children[0]).shape
        return shape.is_column and shape != SCALAR and bool(self.undeclared)

    def _vector(self, value: Expr) -> Expr:
        return self.column(value, Firmness.LIKELY) if self.is_open(value) else self.fit(value)

    def _norm(self, operand: Expr, script: Syntax | None) -> Expr:
        if script is None:
            if operand.shape.is_vector or self.choose(
                "norm", "a matrix norm is the Frobenius norm", "a matrix norm is the spectral norm"
            ):
                return Norm(operand)
            return Norm(operand, NormKind.FROBENIUS)
        guessed_matrix = script.key == "2" and not operand.shape.is_vector and not self.scope.has_declarations
        if guessed_matrix and self.choose("two", "", "the 2-norm of a matrix is that of its entries", weak=True):
            return Norm(operand, NormKind.FROBENIUS)
        if script.key in _NORMS and not (script.key == "F" and operand.shape.is_column and self.knows("F")):
            return Norm(operand, _NORMS[script.key])
        weight = self.value(script)
        if weight.shape == SCALAR != operand.shape or self.is_open(weight):
            raise NotUnderstood(f"the norm with subscript {script.key} is not understood", script.span)
        operand = self.column(operand)
        weight = self.shaped(weight, operand.shape._replace(columns=operand.shape.rows))
        return Norm(self.fit(operand), weight=weight)
