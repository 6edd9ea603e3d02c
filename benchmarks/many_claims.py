"""Writes a document of any number of distinct claims: `python benchmarks/many_claims.py 1000 > claims.tex`."""

import sys

DECLARATIONS = r"""% derive: let A, B \in \mathbb{R}^{n \times n}
% derive: let X \in \mathbb{R}^{n \times d} is full column rank
% derive: let u, v \in \mathbb{R}^n
% derive: let w \in \mathbb{R}^d
% derive: let t \in \mathbb{R} is positive
% derive: let z \sim \mathcal{N}(0, I_n)
"""
# `#` stands for a number that no other claim of the kind has, and `@` for its square.
TRUE_CLAIMS = (
    r"(A + # B)^\top = A^\top + # B^\top",
    r"\operatorname{tr}(# A B + A) = # \operatorname{tr}(B A) + \operatorname{tr}(A)",
    r"\|u + # v\|^2 = \|u\|^2 + 2 \cdot # u^\top v + @ \|v\|^2",
    r"(X^\top X + # I)^{-1} X^\top = X^\top (X X^\top + # I)^{-1}",
    r"\nabla_w \|X w - # u\|^2 = 2 X^\top (X w - # u)",
    r"\mathbb{E}[(z + # u)^\top A (z + # u)] = \operatorname{tr}(A) + @ u^\top A u",
    r"\operatorname{tr}(# X (X^\top X)^{-1} X^\top) = # d",
    r"(t + #)^2 = t^2 + 2 \cdot # t + @",
    r"\|A u + # v\|^2 \ge 0",
)
FALSE_CLAIM = r"(A B + # A)^\top = A^\top B^\top + # A^\top"
ONE_FALSE_IN = 100


def document(count: int) -> str:
    lines = []
    for index in range(count):
        number, kind = divmod(index, len(TRUE_CLAIMS))
        claim = FALSE_CLAIM if index % ONE_FALSE_IN == ONE_FALSE_IN - 1 else TRUE_CLAIMS[kind]
        lines.append(f"\\[ {claim.replace('#', str(number + 2)).replace('@', str((number + 2) ** 2))} \\]\n")
    return DECLARATIONS + "".join(lines)


if __name__ == "__main__":
    print(document(int(sys.argv[1])), end="")
