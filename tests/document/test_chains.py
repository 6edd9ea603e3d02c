import pytest
from document.outline import chains_of, spell, spell_chain


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a = b \le c \; .", r"a = b \le c"),
        (r"x = 0.5.", "x = 0.5"),
        (r"P(X = 1) = \sum_{i=1}^n p", r"P(X=1) = \sum_{i=1}^np"),
        (r"\begin{align} a &= b \\ &= c, \\ d &= e \end{align}", "a = b = c | [row] d = e"),
        (r"\begin{eqnarray*} a &=& b \\ &\le& c \end{eqnarray*}", r"a = b \le c"),
        (r"\begin{array}{rcl} a &=& b \\ &=& c \end{array}", "a = b = c"),
        (r"a &= b & c &= d \\ &= e & &= f", "a = b = e | [,] c = d = f"),
        (r"a = b = \\ = c", "a = b = c"),
        (r"a &= b + \\ &\quad + c \\ &\quad - d", "a = b+c-d"),
        (r"a &= b \cdot \\ & c", r"a = b\cdotc"),
        (r"a &= b \\ &\quad (c + d)", "a = b(c+d)"),
        (r"a &= b \\ -c &= d", "a = b | [row] -c = d"),
        (r"&a = b \\ &-c = d", "a = b | [row] -c = d"),
        (r"&a \\ &- b \\ &= c", "a-b = c"),
        (r"a &= \left( b \right. \\ &\quad \left. + c \right) \\ &= d", "a = (b+c) = d"),
        (r"a &= (b \\ &= c) \\ &= d", "a = (b = c) = d"),
        (r"a = (b = [c] = d", "a = (b = [c] = d"),
        (r"= b", "= b"),
        (r"a = b, \; c = d", "a = b | [,] c = d"),
        (r"a = b \quad -1 < c", "a = b | [,] -1 < c"),
        (r"a = b \quad + c", "a = b+c"),
        (r"a, b \in S", r"a,b \in S"),
        (r"x = 0, i, j = 1, \ldots, n, k = 1, 2", r"x = 0 | [,] i,j = 1,\ldots,n | [,] k = 1,2"),
        (r"y | X, b \sim N", r"y|X,b \sim N"),
        (r"a = b \quad \forall i", r"a = b | [\forall] i"),
        (r"\forall x \in S: a = b", r"[\forall] x \in S | [,] a = b"),
        (r"\forall x, \; a = b", r"[\forall] x | [,] a = b"),
        (r"a = b \iff c = d \implies e = f", r"a = b | [\Leftrightarrow] c = d | [\Rightarrow] e = f"),
        (r"a &= b \\ \Rightarrow c &= d \\ &= e", r"a = b | [\Rightarrow] c = d = e"),
        (r"a = b \quad \rightarrow \quad c = d", r"a = b | [\Rightarrow] c = d"),
        (r"a = b \to 0", r"a = b \to 0"),
        (r"a = b \text{ and } c = d", "a = b | [and] c = d"),
        (r"a &= b \quad \text{where } c = d \\ &= e", "a = b = e | [where] c = d"),
        (r"a &= b && \text{(by symmetry)} \\ &= c && \text{linearity} \\ d &= e", "a = b = c | [row] d = e"),
        (r"a &= b \quad \text{(since $c = d$)} \\ &= e", "a = b = e | [since] c = d"),
        (r"a = b \quad (x > 0)", "a = b | [for] x > 0"),
        (r"a = b \quad \text{if $A$ is symmetric}", 'a = b | [if] A"issymmetric"'),
        (r"a &= b \quad \big| \; \text{use } c = d \\ &= e \;\;\;| \cdot 2", "a = b = e"),
        (r"a = b \,\Big|\, \text{expand}", "a = b"),
        (r"a = b \quad |x| < 1", "a = b | [,] |x| < 1"),
        (r"a = |b| \cdot 2", r"a = |b|\cdot2"),
        (r"\left| M \right| = |D| \cdot |A|", r"\lvertM\rvert = |D|\cdot|A|"),
        (r"a = b, \quad (12)", "a = b"),
        (r"a = b + \quad (2)", "a = b+(2)"),
        (r"a = b (2)", "a = b(2)"),
        (r"\text{test error} = \text{bias}^2 + \text{some noise}", '"testerror" = "bias"^2+"somenoise"'),
        (r"a = \quad \operatorname{tr} B + \text{const}", 'a = "tr"B+"const"'),
        (r"x_\text{in} = y_\text{or}", 'x_"in" = y_"or"'),
        (r"\min_x f \quad \text{s.t.} \quad x \ge 0", r"\min_xf | [subject to] x \ge 0"),
        (r"P: \; x &\sim N \\ H_0: m &= 0", r"x \sim N | [row] m = 0"),
        (r"f: X \to Y", r"f:X \to Y"),
        (r"\begin{cases} a = b \\ c = d \end{cases}", "a = b | [row] c = d"),
        (r"f = \begin{cases} 1 & x > 0 \\ 0 \end{cases}", r"f = \begin{cases}1&x>0\\0\end{cases}"),
        (r"a &= b \intertext{so that} &= c", "a = b = c"),
    ],
)
def test_formulas_split_into_chains(latex, expected):
    assert " | ".join(spell_chain(chain) for chain in chains_of(latex)) == expected


def test_text_above_a_sign_becomes_citations_and_a_remark():
    (chain,) = chains_of(r"a \overset{\eqref{eq:a}, \eqref{b}}{=} b \stackrel{(3)}{\le} c \overset{\rm i.i.d.}\sim d")
    assert [(link.sign.text, link.cites, link.remark) for link in chain.links] == [
        ("=", ("eq:a", "b"), ""),
        (r"\le", ("3",), ""),
        (r"\sim", (), "iid"),
    ]


def test_a_closing_iid_is_a_remark():
    (chain,) = chains_of(r"x_i \sim N \quad \text{i.i.d.}")
    assert chain.links[0].remark == "iid"


def test_a_brace_can_define_a_name():
    (chain,) = chains_of(r"y = 2 (\underbrace{a + b}_{=: K} + c)")
    assert spell(chain.sides[1]) == "2 ( { a + b } + c )"
    assert [(spell(name), spell(value)) for name, value in chain.labels] == [("K", "a + b")]
