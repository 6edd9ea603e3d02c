"""The only commands that a sheet lets through in a formula: all harmless, and defined by amsmath and amssymb."""


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = names(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma
    Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varPi varSigma varPhi varPsi varOmega"""
)
LETTERS = GREEK | names(
    """ell hbar imath jmath partial nabla infty top bot prime emptyset varnothing forall exists neg intercal dagger
    star ast circ bullet colon # % & _ $"""
)
RELATIONS = names(
    """le leq ge geq ne neq leqslant geqslant prec preceq succ succeq preccurlyeq succcurlyeq sim simeq approx
    equiv propto in notin subset subseteq supset supseteq to mapsto rightarrow leftarrow Rightarrow Leftarrow
    Leftrightarrow mid perp ll gg triangleq downarrow uparrow"""
)
OPERATORS = names("pm mp times cdot div otimes odot oplus cap cup setminus wedge vee")
WIDE = names("sum prod int iint bigcup bigcap dots ldots cdots vdots ddots quad")
WIDER = names("qquad iff implies Longrightarrow Longleftrightarrow longrightarrow")
WORDS = names(
    """log ln exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh det dim ker arg min max inf sup lim
    liminf limsup Pr gcd deg"""
)
DELIMITERS = names(
    r"""( ) [ ] | . / \{ \} \| \langle \rangle \lfloor \rfloor \lceil \rceil \lvert \rvert \lVert \rVert \vert \Vert"""
)
SPACES = {",", ";", ":", "!", " "}
SIZES = {size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
WRAPPERS = names(
    """hat widehat bar overline underline tilde widetilde vec dot ddot check breve mathbb mathcal mathrm mathbf
    mathit mathsf mathtt mathfrak boldsymbol pmb operatorname underbrace overbrace"""
)
STACKS = names("frac dfrac tfrac binom overset underset stackrel")
TEXTS = names("text textrm textbf textit textsf mbox")
MATRICES = names("matrix pmatrix bmatrix vmatrix Bmatrix Vmatrix cases")
