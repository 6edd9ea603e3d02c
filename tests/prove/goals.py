from derive.read import read_formula

SQUARES = r"A, B \in \mathbb{R}^{n \times n}"
DESIGN = r"X \in \mathbb{R}^{n \times d} is full column rank"
VECTORS = r"u, v \in \mathbb{R}^n"
POSITIVES = r"a, b, t \in \mathbb{R} is positive"


def goal(formula, *declarations):
    (claim,) = read_formula(formula, declarations).claims
    (only,) = claim.reading.goals
    return only
