import pytest
from read.reading_support import page, page_outcomes, roles

DECLARED = "<!-- derive: let A, B \\in \\mathbb{R}^{n \\times n} -->\n<!-- derive: let x, y \\in \\mathbb{R} -->\n\n"


@pytest.mark.parametrize(
    ("text", "context", "outcomes"),
    [
        ("$$C = A B = (B^T A^T)^T$$", ["definition"], ["holds"]),
        ("$$f(x) = x^2$$\n\nThen $f(2x) = 2 f(x)$.", ["definition"], ["refuted"]),
        ("If $AB = BA$, then $(AB)^2 = A^2 B^2$.", ["premise"], ["holds"]),
        ("If $AB = BA$, then $AB^2 = B^2A$. Also $(AB)^2 = A^2 B^2$.", ["premise"], ["holds", "refuted"]),
        ("Assume that $AB = BA$. It follows that $(AB)^2 = A^2 B^2$.", ["premise"], ["holds"]),
        ("For $x = 0$ we get $x y = x$. In general, $x y = x$.", ["premise"], ["holds", "refuted"]),
        ("$$\\sqrt{x^2} = x \\quad \\text{for } x > 0$$", ["premise"], ["holds"]),
        ("We get $$2 z = x + x + 2$$ where $z = x + 1$.", ["definition"], ["holds"]),
        ("Substituting, $$(A + B)^2 = A^2 + 2AB + B^2$$", [], ["refuted"]),
        ("It is not true that $AB = BA$.", [], ["undecided"]),
        ("$$\\frac{d}{dx} (x^2 - x y) = 0 \\Rightarrow x = y/2$$", ["equation"], ["holds"]),
        (
            "$$\\begin{aligned} 3x + y &= 1 \\\\ 3x &= 1 + y \\\\ x &= (1 + y)/3 \\end{aligned}$$",
            ["equation"],
            ["refuted", "holds"],
        ),
        ("$$(x + y)^2 = x^2 + 2xy + y^2$$\n\n$$= x^2 + y^2$$", [], ["holds", "refuted"]),
        ("$$(A - B)^T = A^T + B^T$$\n\n$$(A - B)^T = A^T + B^T$$", [], ["refuted", "refuted"]),
        ("$$x y \\approx x$$", [], []),
    ],
)
def test_role(text, context, outcomes):
    assert roles(DECLARED + text) == context
    assert page_outcomes(DECLARED + text) == outcomes


def test_a_claim_is_on_the_line_of_its_sign():
    claims = page(DECLARED + "$$\n\\begin{aligned}\n2 x\n&= x + x \\\\\n&\\le 2 |x|\n\\end{aligned}\n$$").claims
    assert [(claim.place.line, claim.statement) for claim in claims] == [(7, "2 x = x + x"), (8, "x + x \\le 2 |x|")]


def test_each_exercise_defines_its_function_anew():
    text = (
        "Let $a \\in \\mathbb{R}^n$ and $w \\in \\mathbb{R}^n$.\n\n"
        "1. $J(w) = a^T w$. Hence $\\nabla J(w) = a$.\n"
        "2. $J(w) = w^T w$. Hence $\\nabla J(w) = 2 w$.\n"
        "3. $J(w) = (a^T w)^2$. Hence $\\nabla J(w) = (a^T w) a$.\n"
    )
    assert page_outcomes(text) == ["holds", "holds", "refuted"]
