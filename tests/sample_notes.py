"""Small documents and scripts with known verdicts."""

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
TRUE = r"(A + B)^\top = A^\top + B^\top"
FALSE = r"(A - B)^\top = A^\top + B^\top"
MISFIT = r"A + 1 = A \begin{pmatrix} A \\ B \end{pmatrix}"
UNREADABLE = r"A \frobnicate B = B \frobnicate A"


def notes(*formulas):
    """The first formula is on line 2."""
    return f"% derive: let {SQUARE}\n" + "".join(f"\\[ {formula} \\]\n" for formula in formulas)


def script(holds):
    return f"""from derive import claim, derivation, erratum, matrix, printed, sizes

n, d = sizes("n", "d")
A, B = matrix("A", n, n), matrix("B", n, n)
with derivation("T1", "Transposes"):
    claim(A.T.T == {"A" if holds else "B"})
with erratum("E1", "The order is lost."):
    printed((A @ B).T == A.T @ B.T)
    claim((A @ B).T == B.T @ A.T)
"""
