"""One expression as LaTeX, with the brackets that it needs and no others."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, count

from derive import tree as t
from derive.printing.layout import TOKEN, Level, Piece, bracketed, numeral, script, scripted
from derive.tree import Expr, Function, LawKind, Operator, Symbol

# LaTeX has a command for each of these, and an author leaves out the brackets around a single letter.
ELEMENTARY = {"log", "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"}
BREAK = re.compile(r" \\(cdot|sum|prod|int|lim|min|max|inf|sup|arg)(?![a-z])")
HEADS: dict[Function | Operator, str] = {
    Function.EXP: "\\exp",
    Function.MIN: "\\min",
    Function.MAX: "\\max",
    Function.GAMMA: "\\Gamma",
    Function.DIGAMMA: "\\psi",
    Operator.TRACE: "\\operatorname{tr}",
    Operator.DETERMINANT: "\\det",
    Operator.LARGEST_EIGENVALUE: "\\lambda_{\\max}",
    Operator.SMALLEST_EIGENVALUE: "\\lambda_{\\min}",
}
LAWS = {
    LawKind.NORMAL: "\\mathcal{N}",
    LawKind.MATRIX_NORMAL: "\\mathcal{MN}",
    LawKind.WISHART: "\\mathcal{W}",
    LawKind.CHI_SQUARED: "\\chi^2",
    LawKind.EXPONENTIAL: "\\operatorname{Exp}",
    LawKind.STUDENT: "t",
    LawKind.FISHER: "F",
    LawKind.MOMENTS: "",
}


def latex(expression: Expr) -> str:
    """Definitions print as their names; `latex(unfolded(expression))` spells them out."""
    return piece(expression).text


def piece(expression: Expr) -> Piece:
    match expression:
        case Symbol(name) | t.Constant(name):
            return Piece(name)
        case t.Number(value):
            return numeral(value)
        case t.Named("#1", (argument,)):
            return piece(argument)
        case t.Named(name, arguments) | t.Opaque(name, arguments):
            return filled_in(name, arguments)
        case t.Identity(size):
            return Piece("I_" + script(str(size)))
        case t.Filled(value, shape):
            return Piece(f"\\mathbf{{{value}}}_" + script(dimensions(shape)))
        case t.Sum(terms):
            return summed(terms, piece)
        case t.Negation(operand):
            return Piece("-" + piece(operand).within(Level.GREEDY), Level.NEGATIVE)
        case t.Product(factors):
            return multiplied(list(flattened(factors)))
        case t.Quotient(numerator, denominator):
            return Piece(f"\\frac{{{slashed(numerator).text}}}{{{slashed(denominator).text}}}", Level.FACTOR)
        case t.Power(base, exponent):
            return scripted(piece(base), "^", slashed(exponent).text)
        case t.Transpose(operand):
            return scripted(piece(operand), "^", "\\top")
        case t.Call():
            return call(expression)
        case t.Operation():
            return operation(expression)
        case t.Norm(operand, kind, weight):
            bars = bracketed(latex(operand), "\\|", "\\|")
            if weight is None and kind is t.NormKind.TWO and operand.shape.is_vector:
                return Piece(bars)
            return Piece(bars + "_" + script(kind if weight is None else latex(weight)))
        case t.Entry():
            return entry(expression)
        case t.Member(family, index):
            return scripted(piece(family), "_", latex(index))
        case t.Blocks(rows):
            lines = (" & ".join(block(rows, i, j) for j in range(len(row))) for i, row in enumerate(rows))
            return Piece("\\begin{pmatrix} " + " \\\\ ".join(lines) + " \\end{pmatrix}")
        case t.Relation(sign, left, right):
            return Piece(f"{beside(left, [right])} {sign} {beside(right, [left])}", Level.RELATION)
        case t.Binder():
            return binder(without_clash(expression))
        case t.Average():
            return average(expression)
        case t.Law():
            return law(expression)
        case t.Rows(row, rows_count):
            return Piece(f"{latex(row)}^{{\\otimes {piece(t.size_expression(rows_count)).within(Level.PRODUCT)}}}")
        case t.Conditioned(operand, given):
            return Piece(f"{latex(operand)} \\mid {listed(given)}", Level.RELATION)
    raise TypeError(f"cannot print a {type(expression).__name__}")


def listed(expressions: Iterable[Expr]) -> str:
    return ", ".join(map(latex, expressions))


def dimensions(shape: t.Shape) -> str:
    if shape.is_column:
        return str(shape.rows)
    return " \\times ".join(f"({size})" if len(size.terms) > 1 else str(size) for size in shape)


def filled_in(name: str, arguments: Sequence[Expr]) -> Piece:
    def filled(slot: re.Match[str]) -> str:
        text = latex(arguments[int(slot[1] or slot[2]) - 1])
        return script(text) if slot[1] else text

    return Piece(re.sub(r"(?<=_)\{#(\d)\}|#(\d)", filled, name) if arguments else name)


def is_zeros(expression: Expr) -> bool:
    return isinstance(expression, t.Filled) and expression.value == 0


def beside(expression: Expr, *neighbours: Iterable[Expr]) -> str:
    """A zero matrix is a plain 0 where each group of neighbours has something that shows its size."""
    sized = is_zeros(expression) and not any(all(map(is_zeros, group)) for group in neighbours)
    return "0" if sized else latex(expression)


def block(rows: Sequence[Sequence[Expr]], i: int, j: int) -> str:
    return beside(rows[i][j], rows[i], [row[j] for row in rows])


def slashed(expression: Expr) -> Piece:
    """For an exponent or a part of a fraction, where a term that is itself a fraction is written a/b."""
    match expression:
        case t.Number(value) if "frac" in numeral(value).text:
            return Piece(str(value), Level.NEGATIVE if value < 0 else Level.OPEN)
        case t.Negation(operand):
            return Piece("-" + slashed(operand).within(Level.GREEDY), Level.NEGATIVE)
        case t.Sum(terms):
            return summed(terms, slashed)
        case t.Quotient(numerator, denominator):
            top, bottom = piece(numerator), piece(denominator)
            if "frac" not in top.text + bottom.text and len(bottom.text) < 20:
                return Piece(f"{top.within(Level.PRODUCT)}/{bottom.within(Level.ATOM)}", Level.OPEN)
            return Piece(f"\\frac{{{top.text}}}{{{bottom.text}}}", Level.FACTOR)
    return piece(expression)


def trailing(expression: Expr) -> Iterator[t.Binder]:
    """The binders that are still open where the printed expression ends."""
    match expression:
        case t.Negation(inner) | t.Product((*_, inner)):
            yield from trailing(inner)
        case t.Fold() | t.Limit() | t.Optimum() | t.Derivative():
            yield expression
            yield from trailing(expression.body)


def spread(terms: Iterable[Expr]) -> Iterator[Expr]:
    for term in terms:
        yield from spread(term.terms) if isinstance(term, t.Sum) else (term,)


def summed(nested: Sequence[Expr], show: Callable[[Expr], Piece]) -> Piece:
    terms = list(spread(nested))
    text = ""
    for position, term in enumerate(terms, 1):
        negated = isinstance(term, t.Negation)
        printed = show(term.operand if isinstance(term, t.Negation) else term)
        shown = printed.within(Level.GREEDY if negated else Level.INFIX)
        if shown == printed.text and any(takes_in(opened, terms[position:]) for opened in trailing(term)):
            shown = bracketed(shown)
        if not negated and shown.startswith("-"):
            negated, shown = True, shown[1:]
        text += (" - " if negated else " + ") + shown if text else "-" * negated + shown
    return Piece(text, Level.SUM)


def takes_in(opened: t.Binder, later: Sequence[Expr]) -> bool:
    """Whether a reader might take the later terms of a sum to be under the binder."""
    if isinstance(opened, t.Limit | t.Optimum):
        return bool(later)
    return any(symbol.name == opened.variable.name for term in later for symbol in term.free)


def flattened(factors: Sequence[Expr]) -> Iterator[Expr]:
    """Inner products lose their brackets, unless that would strand a scalar, such as (xᵀy), among matrices."""
    matrices = [not factor.shape.is_scalar or collapses(factor) for factor in factors]
    for position, factor in enumerate(factors):
        stranded = (sum(matrices) > 1 and collapses(factor)) or (any(matrices[:position]) and is_scaled(factor))
        yield from flattened(factor.factors) if isinstance(factor, t.Product) and not stranded else (factor,)


def is_scaled(factor: Expr) -> bool:
    return isinstance(factor, t.Product) and factor.factors[0].shape.is_scalar and not factor.shape.is_scalar


def collapses(factor: Expr) -> bool:
    if not isinstance(factor, t.Product):
        return False
    shapes = (inner.shape for inner in factor.factors if not inner.shape.is_scalar)
    return t.SCALAR in accumulate(shapes, t.product_shape) or any(map(collapses, factor.factors))


def multiplied(factors: Sequence[Expr]) -> Piece:
    text, level = "", Level.PRODUCT
    for position, factor in enumerate(factors, 1):
        printed, last = piece(factor), position == len(factors)
        if isinstance(factor, t.Call) and printed.level is Level.OPEN and not last:
            shown = applied("\\" + factor.function, factor.arguments).text
        elif position == 1 and printed.level is Level.NEGATIVE and t.constant_value(factor) is not None:
            shown = printed.text
        elif isinstance(factor, t.Product):
            shown = bracketed(printed.text)
        else:
            shown = printed.within(Level.GREEDY if last else Level.FACTOR)
        if last and shown == printed.text:
            level = min(level, printed.level)
        # Side by side, two numerals would read as one, and 2 \frac{1}{2} as two and a half.
        joined = shown[0].isdigit() or (text[-1:].isdigit() and re.match(r"\\frac\{\d+\}\{\d+\}", shown))
        text += (" \\cdot " if joined else " ") * bool(text) + shown
    return Piece(text, Level.NEGATIVE if text.startswith("-") else level)


def applied(head: str, arguments: Iterable[Expr]) -> Piece:
    return Piece(head + bracketed(listed(arguments)), Level.FACTOR)


def head_of(function: Function | Operator) -> str:
    return HEADS.get(function, f"\\operatorname{{{function}}}")


def call(expression: t.Call) -> Piece:
    function, first = expression.function, expression.arguments[0]
    match function:
        case Function.SQRT:
            return Piece(f"\\sqrt{{{latex(first)}}}", Level.FACTOR)
        case Function.ABS:
            return Piece(bracketed(latex(first), "|", "|"))
        case Function.FLOOR:
            return Piece(bracketed(latex(first), "\\lfloor", "\\rfloor"))
        case Function.FACTORIAL:
            return Piece(piece(first).within(Level.ATOM) + "!", Level.FACTOR)
        case Function.BINOMIAL:
            return Piece(f"\\binom{{{latex(first)}}}{{{latex(expression.arguments[1])}}}")
        case _ if function in ELEMENTARY:
            if isinstance(first, Symbol | t.Number) and piece(first).level is Level.ATOM:
                return Piece(f"\\{function} {latex(first)}", Level.OPEN)
            return applied("\\" + function, [first])
    return applied(head_of(function), expression.arguments)


def operation(expression: t.Operation) -> Piece:
    operator, operands = expression.operator, expression.operands
    match operator:
        case Operator.PSEUDOINVERSE:
            return scripted(piece(operands[0]), "^", "+")
        case Operator.INNER:
            return Piece(bracketed(listed(operands), "\\langle", "\\rangle"))
        case Operator.KRONECKER | Operator.HADAMARD:
            sign = " \\otimes " if operator is Operator.KRONECKER else " \\odot "
            return Piece(sign.join(piece(operand).within(Level.FACTOR) for operand in operands), Level.INFIX)
    return applied(head_of(operator), operands)


def entry(expression: t.Entry) -> Piece:
    pairs = list(zip((expression.row, expression.column), expression.matrix.shape, strict=True))
    needed = [index for index, size in pairs if size != t.ONE or index not in (None, t.number(1))]
    indices = [":" if index is None else latex(index) for index in needed] or ["1"]
    short = all(TOKEN.fullmatch(index) and index.isalnum() for index in indices)
    return scripted(piece(expression.matrix), "_", ("" if short else ", ").join(indices))


def without_clash(expression: t.Binder) -> t.Binder:
    """The same binder, with another letter for its variable if the body uses that name for something else."""
    variable = expression.variable
    if not any(other.name == variable.name and other != variable for other in expression.body.free):
        return expression
    taken = {node.name for node in t.walk(expression) if isinstance(node, Symbol | t.Named)}
    letters = "ijklm" if t.Property.INTEGER in variable.properties else "uvwst"
    name = next(name for name in chain(letters, (f"u_{{{k}}}" for k in count(1))) if name not in taken)
    renamed = Symbol(name, *variable.parts[1:])
    return type(expression)(renamed, t.substitute(expression.body, {variable: renamed}), *expression.parts[2:])


def binder(expression: t.Binder) -> Piece:
    name, body = expression.variable.name, piece(expression.body)
    head, level = "", Level.OPEN
    match expression:
        case t.Fold(low=low, high=high, kind=kind):
            head = f"{kind}_{{{name}={latex(low)}}}^{script(latex(high))}"
        case t.Stack(count=size):
            ends = (t.number(1), t.size_expression(size))
            first, last = (latex(t.substitute(expression.body, {expression.variable: end})) for end in ends)
            return Piece(f"\\begin{{pmatrix}} {first} \\\\ \\vdots \\\\ {last} \\end{{pmatrix}}")
        case t.Integral(low=low, high=high):
            limits = f"_{script(latex(low))}^{script(latex(high))}"
            return Piece(f"\\int{limits} {body.within(Level.OPEN)} \\, \\mathrm{{d}}{name}", Level.OPEN)
        case t.Limit(target=target, side=side):
            near = scripted(piece(target), "^", "+" if side > 0 else "-").text if side else latex(target)
            head, level = f"\\lim_{{{name} \\to {near}}}", Level.GREEDY
        case t.Optimum(kind=kind):
            head, level = f"{kind}_{script(name)}", Level.GREEDY
        case t.Derivative():
            return differentiated(expression)
    # A reader may take a dot, or a second operator, for the end of the operand.
    ends_early = isinstance(expression.body, t.Product) and BREAK.search(body.text)
    inner = body.within(Level.FACTOR if ends_early else Level.GREEDY)
    return Piece(f"{head} {inner}", min(level, body.level) if inner == body.text else level)


def differentiated(expression: t.Derivative) -> Piece:
    variable, body, point = expression.variable, expression.body, expression.point
    power = "" if expression.order == 1 else "^" + script(str(expression.order))
    gradient = body.shape.is_scalar and not variable.shape.is_scalar
    elsewhere = latex(point) != variable.name
    if gradient and elsewhere and isinstance(body, t.Named) and body.arguments == (variable,):
        return Piece(f"\\nabla{power} {filled_in(body.name, [point]).text}", Level.OPEN)
    below = scripted(piece(variable), "^", str(expression.order)).text if power else variable.name
    head = f"\\nabla_{script(variable.name)}{power}" if gradient else f"\\frac{{\\partial{power}}}{{\\partial {below}}}"
    text = f"{head} {piece(body).within(Level.FACTOR)}"
    if elsewhere:
        return Piece(f"\\left. {text} \\right|_{{{variable.name} = {latex(point)}}}", Level.FACTOR)
    return Piece(text, Level.OPEN)


def average(expression: t.Average) -> Piece:
    inside = listed(expression.operands)
    conditions = [
        latex(given) if given == value else f"{latex(given)} = {latex(value)}"
        for given, value in zip(expression.given, expression.observed, strict=True)
    ]
    if conditions:
        inside += " \\mid " + ", ".join(conditions)
    partial = any(s not in expression.over for part in expression.operands + expression.given for s in part.random)
    over = "_" + script(listed(expression.over)) if partial else ""
    if isinstance(expression, t.Expectation):
        return Piece("\\mathbb{E}" + over + bracketed(inside, "[", "]"))
    if isinstance(expression, t.Probability):
        return Piece("\\mathbb{P}" + over + bracketed(inside))
    return Piece(f"\\operatorname{{{'Var' if len(expression.operands) == 1 else 'Cov'}}}{over}{bracketed(inside)}")


def law(expression: t.Law) -> Piece:
    kind, (first, *others) = expression.kind, expression.parameters
    if kind is LawKind.ANY:
        return Piece(f"\\text{{{kind}}}")
    if kind is LawKind.SECOND_MOMENT:
        return Piece(f"\\text{{any law with second moment }} {latex(first)}", Level.SUM)
    inside = ", ".join([beside(first, others), *map(latex, others)])
    return Piece(LAWS.get(kind, f"\\operatorname{{{kind.capitalize()}}}") + bracketed(inside))
