import pytest
from document.outline import tokenized, tokens_of

from derive.document import snippet
from derive.document.events import FormulaError


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\displaystyle 12 \, x\!y \label{a} \tag*{3} \nonumber", "1 2 x y"),
        (r"\left( a \right]\Big[ b \bigr) \left. c \right.", "( a ] [ b ) c"),
        (r"a \textcolor{red}{- b} {\color{blue} + c} \boxed{d} \phantom{+ e}", "a - b + c d"),
        (r"x^\textcolor{red}{ab} \frac{\color{red} a + b}{c}", r"x ^ { a b } \frac { a + b } { c }"),
        (r"\underbrace{a + b}_{O(1)} \underset{n}{A}", "{ a + b } { A }"),
        (r"a \underbrace{- b}_{c}", "a - b"),
        (r"\underset{x}{\arg\min} f", r"\arg \min _ { x } f"),
        (r"\underset{x}{\operatorname{arg\,max}}", '"argmax" _ { x }'),
        (r"\left| a \right| \left\| b \right\|", r"\lvert a \rvert \lVert b \rVert"),
        (r"\left|\left| a \right|\right|", r"\lVert a \rVert"),
        (r"\left|\left|a\right| - \left|b\right|\right|", r"\lvert \lvert a \rvert - \lvert b \rvert \rvert"),
        (r"||a|| + |a||b| + \Vert c \Vert", r"\| a \| + | a | | b | + \| c \|"),
        (r"| ||a|| - ||b|| |", r"| \| a \| - \| b \| |"),
        (r"D(p(x|y) || q)", r"D ( p ( x | y ) \| q )"),
        (r"p(x \left| y \right.) p(\left. x \right| y) p(x \mid y)", r"p ( x | y ) p ( x | y ) p ( x \mid y )"),
        (r"\left. f \right|_{x}", r"[ f ] _ { x }"),
        (r"2 + <x, y>", r"2 + \langle x , y \rangle"),
        (r"a < x, y > b", "a < x , y > b"),
        (r"\bm x \textbf{x} {\bf x} \pmb{\mathbf{x}}", " ".join([r"\mathbf { x }"] * 4)),
        (r"\hat\mathbf{x} \overline y", r"\hat { \mathbf { x } } \bar { y }"),
        (r"\dfrac12 {a \over b}", r"\frac { 1 } { 2 } { \frac { a } { b } }"),
        (r"{n \choose k}", r"{ \binom { n } { k } }"),
        (r"\sqrt[3]x", r"\sqrt [ 3 ] { x }"),
        (r"A^\intercal w^\ast 1, ..., n \cdots", r"A ^ \top w ^ * 1 , \ldots , n \ldots"),
        (r"A^\mathrm{T} {\rm tr} \operatorname*{Var} \text{ for all }", 'A ^ "T" "tr" "Var" "for all"'),
        (r"A^{\mathrm{-1}} \mathrm{Var(X)}", 'A ^ { - 1 } "Var" ( X )'),
        (r"\text{if $x > 0$, then}", '"if" x > 0 , "then"'),
        (r"\begin{pmatrix} a & b \\[2pt] c & d \\ \end{pmatrix}", r"\begin{matrix} a & b \\ c & d \end{matrix}"),
        (r"\begin{bmatrix} [a] \\ [b] \end{bmatrix}", r"\begin{matrix} [ a ] \\ [ b ] \end{matrix}"),
        (r"\left[\begin{array}{c|c} a & b \end{array}\right]", r"\begin{matrix} a & b \end{matrix}"),
        (r"\begin{vmatrix} a \end{vmatrix}", r"\lvert \begin{matrix} a \end{matrix} \rvert"),
        (r"\left\{\begin{array}{ll} 1 & x \end{array}\right.", r"\begin{cases} 1 & x \end{cases}"),
        (r"\sum_{\substack{i \\ j}}", r"\sum _ { i , j }"),
        (r"a \coloneqq b \overset{\text{def}}{=} c : = d \not= e \leqslant f", r"a := b := c := d \ne e \le f"),
        (r"n! = m", "n ! = m"),
        ("a % comment\n + b \\% c", r"a + b \% c"),
    ],
)
def test_spellings_are_unified(latex, expected):
    assert tokenized(latex) == expected


@pytest.mark.parametrize(
    ("unicode", "latex"),
    [
        ("θ ≤ −λ·Σ", r"\theta \le -\lambda \cdot \Sigma"),
        ("(AᵀA)⁻¹ x₁₂²", r"(A^{T}A)^{-1} x_{12}^{2}"),
        ("x\u00a0∈\u2009ℝⁿ\u200b", r"x \in \mathbb{R}^{n}"),
        ("θ̂ ŷ x̄ 𝐱 𝑥 𝜃 𝒩 µ ε", r"\hat\theta \hat y \bar x \mathbf x x \theta \mathcal N \mu \varepsilon"),
        ("½ ‖x‖ √(a+(b))", r"\frac12 \|x\| \sqrt{a+(b)}"),
        (r"x_θ \hat θ", r"x_\theta \hat\theta"),
    ],
)
def test_unicode_is_its_latex(unicode, latex):
    assert tokenized(unicode) == tokenized(latex)


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\newcommand{\f}[2][n]{#1 + #2} \f{a} \f[b]c", "n + a b + c"),
        (r"\newcommand*\T{^\top} A\T", r"A ^ \top"),
        (r"\def\f#1#2{#2#1} \f ab", "b a"),
        (r"\def\f(#1,#2){#2#1} \f(a,bc)", "b c a"),
        (r"\DeclareMathOperator*{\am}{arg\,min} \am_x", '"argmin" _ x'),
        (r"\DeclarePairedDelimiter{\n}{\lVert}{\rVert} \n*{a} \n[\big]{b}", r"\lVert a \rVert \lVert b \rVert"),
        (r"\DeclarePairedDelimiterX\ip[2]{\langle}{\rangle}{#1,#2} \ip{a}{b}", r"\langle a , b \rangle"),
        (r"\NewDocumentCommand{\f}{O{2} m}{#2^#1} \f{a}", "a ^ 2"),
        (r"\let\old\xi \renewcommand{\xi}{x_i} \old \xi", r"\xi x _ i"),
        (r"\newcommand\a{1} \providecommand\a{2} \a", "1"),
        (r"\renewcommand{\vec}{\mathbf} \vec{x}", r"\mathbf { x }"),
        (r"\def\s{a+b} \frac\s\s", r"\frac { a + b } { a + b }"),
        (r"\renewcommand{\ne}{\mathrm{ne}} \ne \neq", r'"ne" \ne'),
        (r"\renewcommand{\left}{\mathopen{}\oldleft} \left( a \right)", "( a )"),
        (r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}} \begin{m} a \end{m}", r"\begin{matrix} a \end{matrix}"),
        (r"\norm{x}", r"\lVert x \rVert"),
    ],
)
def test_macros_expand(latex, expected):
    assert tokenized(latex) == expected


def test_spans_point_at_the_authors_text():
    latex = r"\def\sq#1{#1^2} \left( \sq{y} \right)^\mathrm{T}"
    written = [latex[token.start : token.end] for token in tokens_of(snippet(latex, "test"))]
    assert written == [r"\left(", "y", r"\sq{y}", r"\sq{y}", r"\right)", "^", r"\mathrm{T}"]


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\def\a{\a} \a", "recursive"),
        (r"\def\a{\a\a} \a", "recursive"),
        (r"\def\a#1{\a{#1#1}} \a x", "recursive"),
        (r"\def\a{{\a}} \a", "nested"),
        ("{" * 10_000 + "}" * 10_000, "nested"),
        ("x" * 100_001, "longer"),
        (r"\frac{a}", "lacks an argument"),
        (r"\frac{a}{b", "never closed"),
        ("a}", "closes nothing"),
        (r"\begin{pmatrix} a \end{bmatrix}", "is closed by"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_formulas_name_the_cause(latex, cause):
    with pytest.raises(FormulaError, match=cause):
        tokenized(latex)
