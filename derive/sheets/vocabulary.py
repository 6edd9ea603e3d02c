"""The only commands that a sheet lets through in a formula: all harmless, and defined by amsmath and amssymb."""

GREEK = set(
    ["alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "zeta", "eta", "theta", "vartheta", "iota", "kappa", "varkappa", "lambda", "mu", "nu", "xi", "pi", "varpi", "rho", "varrho", "sigma", "varsigma", "tau", "upsilon", "phi", "varphi", "chi", "psi", "omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega", "varGamma", "varDelta", "varTheta", "varLambda", "varPi", "varSigma", "varPhi", "varPsi", "varOmega"]
)
LETTERS = GREEK | set(
    ["ell", "hbar", "imath", "jmath", "partial", "nabla", "infty", "top", "bot", "prime", "emptyset", "varnothing", "forall", "exists", "neg", "intercal", "dagger", "star", "ast", "circ", "bullet", "colon", "#", "%", "&", "_", "$"]
)
RELATIONS = set(
    ["le", "leq", "ge", "geq", "ne", "neq", "leqslant", "geqslant", "prec", "preceq", "succ", "succeq", "preccurlyeq", "succcurlyeq", "sim", "simeq", "approx", "equiv", "propto", "in", "notin", "subset", "subseteq", "supset", "supseteq", "to", "mapsto", "rightarrow", "leftarrow", "Rightarrow", "Leftarrow", "Leftrightarrow", "mid", "perp", "ll", "gg", "triangleq", "downarrow", "uparrow"]
)
OPERATORS = set(["pm", "mp", "times", "cdot", "div", "otimes", "odot", "oplus", "cap", "cup", "setminus", "wedge", "vee"])
WIDE = set(["sum", "prod", "int", "iint", "bigcup", "bigcap", "dots", "ldots", "cdots", "vdots", "ddots", "quad"])
WIDER = set(["qquad", "iff", "implies", "Longrightarrow", "Longleftrightarrow", "longrightarrow"])
WORDS = set(
    ["log", "ln", "exp", "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "det", "dim", "ker", "arg", "min", "max", "inf", "sup", "lim", "liminf", "limsup", "Pr", "gcd", "deg"]
)
DELIMITERS = set(
    [r"(", r")", r"[", r"]", r"|", r".", r"/", r"\{", r"\}", r"\|", r"\langle", r"\rangle", r"\lfloor", r"\rfloor", r"\lceil", r"\rceil", r"\lvert", r"\rvert", r"\lVert", r"\rVert", r"\vert", r"\Vert"]
)
SPACES = {",", ";", ":", "!", " "}
SIZES = {size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
WRAPPERS = set(
    ["hat", "widehat", "bar", "overline", "underline", "tilde", "widetilde", "vec", "dot", "ddot", "check", "breve", "mathbb", "mathcal", "mathrm", "mathbf", "mathit", "mathsf", "mathtt", "mathfrak", "boldsymbol", "pmb", "operatorname", "underbrace", "overbrace"]
)
STACKS = set(["frac", "dfrac", "tfrac", "binom", "overset", "underset", "stackrel"])
TEXTS = set(["text", "textrm", "textbf", "textit", "textsf", "mbox"])
MATRICES = set(["matrix", "pmatrix", "bmatrix", "vmatrix", "Bmatrix", "Vmatrix", "cases"])
