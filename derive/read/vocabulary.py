"""The spellings of functions, operators, laws, relations and properties."""

import re
from functools import lru_cache

from derive.read.syntax import Kind, Syntax
from derive.tree import FoldKind, Function, LawKind, Operator, OptimumKind, Property, Sign

GREEK = frozenset(
    "\\" + letter
    for letter in """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu
    xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma
    Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varSigma varPhi varPsi varOmega ell hbar""".split()  # noqa: SIM905
)
ACCENTS = frozenset(["\\hat", "\\tilde", "\\bar", "\\check", "\\dot", "\\ddot", "\\breve", "\\vec", "\\underline"])
FONTS = frozenset(["\\mathbf", "\\mathbb", "\\mathcal", "\\mathfrak"])
INFIXES = frozenset(["\\cdot", "\\times", "*", "/", "\\div", "\\otimes", "\\odot", "\\circ"])
SIGNS = {sign.value: sign for sign in Sign}
RELATIONS = frozenset(
    [*SIGNS, ":=", "=:", "\\equiv", "\\approx", "\\propto", "\\in", "\\to", "\\downarrow", "\\uparrow"]
)
TRANSPOSES = frozenset(["\\top", "T", "\\mathbf{T}", "\\prime"])

FUNCTIONS = {
    **{function.value: function for function in Function if function not in (Function.GAMMA, Function.BINOMIAL)},
    "ln": Function.LOG,
    "sgn": Function.SIGN,
}
RECIPROCALS = {"cot": Function.TAN, "sec": Function.COS, "csc": Function.SIN, "sech": Function.COSH}
# These are also ordinary letters: functions only before a bracket, and unless declared.
LETTER_FUNCTIONS = {"\\Gamma": Function.GAMMA, "\\psi": Function.DIGAMMA}
# On these a prime is a derivative.
FUNCTION_LETTERS = frozenset(["f", "g", "h", "F", "\\sigma", "\\phi", "\\ell", "\\psi"])
OPERATORS = {
    "tr": Operator.TRACE,
    "trace": Operator.TRACE,
    "det": Operator.DETERMINANT,
    "rank": Operator.RANK,
    "rk": Operator.RANK,
    "vec": Operator.VEC,
    "diag": Operator.DIAG,
}
EIGENVALUES = {"max": Operator.LARGEST_EIGENVALUE, "min": Operator.SMALLEST_EIGENVALUE}
FOLDS = {"sum": FoldKind.SUM, "prod": FoldKind.PRODUCT, "max": FoldKind.MAX, "min": FoldKind.MIN}
OPTIMA = {kind.name.lower(): kind for kind in OptimumKind}
BINDERS = frozenset([*FOLDS, *OPTIMA, "lim", "int"])
AVERAGES = {
    "\\mathbb{E}": "mean",
    "\\mathbb{V}": "covariance",
    "\\mathbb{P}": "probability",
    "var": "covariance",
    "cov": "covariance",
    "pr": "probability",
    "prob": "probability",
}
CORRELATIONS = ("corr", "cor")
LETTER_AVERAGES = {"E": "mean", "\\mathbf{E}": "mean", "\\mathcal{E}": "mean", "P": "probability", "V": "covariance"}
LAWS = {
    spelling: kind
    for kind, spellings in {
        LawKind.NORMAL: "\\mathcal{N} N normal gaussian mvn",
        LawKind.MATRIX_NORMAL: "\\mathcal{MN} mn",
        LawKind.WISHART: "\\mathcal{W} W wishart",
        LawKind.CHI_SQUARED: "\\chi",
        LawKind.BERNOULLI: "bern ber bernoulli",
        LawKind.BINOMIAL: "bin binom binomial",
        LawKind.POISSON: "poiss pois poi po poisson",
        LawKind.UNIFORM: "\\mathcal{U} U unif uniform",
        LawKind.EXPONENTIAL: "exp expo exponential",
        LawKind.GAMMA: "gam ga gamma \\Gamma",
        LawKind.BETA: "bet be beta",
        LawKind.STUDENT: "t",
        LawKind.FISHER: "F",
    }.items()
    for spelling in spellings.split()
}
# Written in plain letters before a bracket, each is one word and not a product.
BARE_WORDS = re.compile(
    r"(?:[Vv]ar|[Cc]ov|[Cc]orr|[Tt]r|trace|rank|diag|det|log|ln|exp|sin|cos|vec|Pr|MSE|RSS|SSE|SSR|KL|[Bb]ias|"
    r"Gamma|Beta|Pois(?:s|son)?|Ber(?:n|noulli)|Bin(?:om|omial)?|Exp(?:onential)?|Unif(?:orm)?|Normal)$"
)
SAMPLE_MEAN = re.compile(r"\\bar\{(.*)\}(?:_n)?")
BARE_OPERATORS = re.compile(r"[Tt]r|det|log")  # and these also before a capital or a Greek letter
NOISE_LETTERS = frozenset(["\\varepsilon", "\\epsilon", "\\eta", "\\delta", "\\xi", "e", "u", "E"])
CONSTANT_WORDS = frozenset(["const", "const.", "constant", "cst"])

PROPERTIES = {
    "positive definite": Property.POSITIVE_DEFINITE,
    "positive semidefinite": Property.POSITIVE_SEMIDEFINITE,
    "skew-symmetric": Property.SKEW_SYMMETRIC,
    "symmetric": Property.SYMMETRIC,
    "invertible": Property.INVERTIBLE,
    "diagonal": Property.DIAGONAL,
    "orthonormal columns": Property.ORTHONORMAL_COLUMNS,
    "orthogonal": Property.ORTHOGONAL,
    "idempotent": Property.IDEMPOTENT,
    "projection": Property.PROJECTION,
    "upper triangular": Property.UPPER_TRIANGULAR,
    "lower triangular": Property.LOWER_TRIANGULAR,
    "full column rank": Property.FULL_COLUMN_RANK,
    "full row rank": Property.FULL_ROW_RANK,
    "positive": Property.POSITIVE,
    "nonnegative": Property.NONNEGATIVE,
    "nonzero": Property.NONZERO,
}
ENTRYWISE = Property.NATURAL
ANY_SHAPE = ENTRYWISE | Property.ORTHONORMAL_COLUMNS


def needs_square(properties: Property) -> bool:
    return bool(properties & ~(ANY_SHAPE | Property.FULL_ROW_RANK)) or Property.INVERTIBLE in properties


def spelling(syntax: Syntax) -> str:
    """How the tables above know a name: `tr` for `\\operatorname{Tr}`, `log` for `\\log`, a letter as it is."""
    return _spelling(syntax.text) if syntax.kind is Kind.NAME else ""


@lru_cache(maxsize=4096)
def _spelling(text: str) -> str:
    if text.startswith("\\mathrm{"):
        return text[8:-1].lower()
    return text[1:].lower() if text[1:].isalpha() and text not in GREEK else text


_OPERATOR_WORDS = frozenset([*FUNCTIONS, *RECIPROCALS, *OPERATORS, *AVERAGES, *BINDERS, "nabla", "partial"])


def is_operator(syntax: Syntax) -> bool:
    """Whether the name acts on what follows it, whatever is declared."""
    return spelling(syntax) in _OPERATOR_WORDS


def is_constant_word(syntax: Syntax) -> bool:
    return spelling(syntax) in CONSTANT_WORDS


def plain(name: str) -> str:
    """The name without bold."""
    return re.sub(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}", r"\1", name)


def bold(name: str) -> str:
    """The name with its letter in bold."""
    found = _LETTER.match(name)
    if not found or plain(name) != name:
        return name
    font = "\\boldsymbol" if found[2] in GREEK else "\\mathbf"
    return f"{found[1]}{font}{{{found[2]}}}{name[found.end() :]}"


_LETTER = re.compile(r"((?:\\[a-z]+\{)*)(\\[a-zA-Z]+|.)")


def letter_of(name: str) -> str:
    found = _LETTER.match(name)
    return found[2] if found else ""


def is_decorated_key(name: str) -> bool:
    return plain(name) != letter_of(name)


def is_capital(name: str) -> bool:
    return "\\mathrm" not in name[:16] and letter_of(name).removeprefix("\\").removeprefix("var")[:1].isupper()


def capitals_of(letter: str) -> list[str]:
    """The plain and the bold capital of a small letter."""
    capital = "\\" + letter[1:].removeprefix("var").capitalize() if letter in GREEK else letter.upper()
    exists = capital in GREEK or (len(letter) == 1 and letter.islower())
    return [capital, bold(capital)] if exists and capital != letter else []


def is_distinctive(name: str) -> bool:
    """Whether the name is of a kind that keeps its meaning from one section to the next."""
    numbered = re.search(r"_\{?(?:\d|#)", name) is not None
    return is_capital(name) or (is_decorated_key(name) and (not numbered or name.startswith("\\hat")))


def is_bold(name: str) -> bool:
    head = name.split("_")[0].split("^")[0]
    return plain(head) != head
