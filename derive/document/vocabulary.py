"""Which spellings mean the same, and which mean nothing to a checker."""


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


def _synonyms(table: str) -> dict[str, str]:
    """Each line is a spelling, then others that become it."""
    return {other: line.split()[0] for line in table.strip().splitlines() for other in line.split()[1:]}


SYNONYMS = _synonyms(r"""
    \mathbf \bm \boldsymbol \pmb \bold \mathbold \symbf \mathbfit \symbfit \symbfup \vb
    \mathbb \mathds \Bbb \mathbbm \mathbbold \symbb
    \mathcal \mathscr \EuScript \symcal
    \hat \widehat
    \tilde \widetilde
    \bar \overline \widebar \overbar
    \check \widecheck
    \vec \overrightarrow
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac
    \binom \dbinom \tbinom
    \top \intercal
    * \ast \star \*
    _ \_ \sb
    ^ \sp
    \ldots \dots \cdots \hdots \dotsc \dotsb \dotsm \dotsi \dotso \mathellipsis
    \cdot \cdotp \centerdot
    \to \rightarrow \longrightarrow
    \leftarrow \gets \longleftarrow
    \mapsto \longmapsto
    | \vert
    \| \Vert \parallel
    \{ \lbrace
    \} \rbrace
    [ \lbrack
    ] \rbrack
    ( \lparen \lgroup
    ) \rparen \rgroup
    { \bgroup
    } \egroup
    / \slash
    : \colon \vcentcolon
    := \coloneqq \coloneq \colonequals \Coloneqq \triangleq \doteq \defeq \eqdef
    =: \eqqcolon \eqcolon \equalscolon
    \ne \neq
    < \lt \textless
    > \gt \textgreater
    \le \leq \leqslant \leqq
    \ge \geq \geqslant \geqq
    \preceq \preccurlyeq
    \succeq \succcurlyeq
    \sim \thicksim
    \approx \simeq \cong \approxeq \thickapprox \asymp \lesssim \gtrsim \lessapprox \gtrapprox
    \propto \varpropto
    \subset \subseteq \subsetneq
    \Rightarrow \implies \Longrightarrow \therefore \leadsto \Downarrow
    \Leftarrow \impliedby \Longleftarrow
    \Leftrightarrow \iff \Longleftrightarrow \leftrightarrow \longleftrightarrow \Updownarrow
    \perp \bot
    \dagger \dag
    \\ \cr \newline \tabularnewline
    \quad \qquad \hfill
    \ref \eqref \cref \Cref \autoref
    \overset \stackrel
    \Gamma \varGamma
    \Delta \varDelta
    \Theta \varTheta
    \Lambda \varLambda
    \Sigma \varSigma
    \Phi \varPhi
    \Psi \varPsi
    \Omega \varOmega
""")
# Signs that are typed as two.
DIGRAPHS = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("=", "="): "=",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("<", "<"): r"\ll",
    (">", ">"): r"\gg",
    ("=", ">"): r"\Rightarrow",
    (r"\le", ">"): r"\Leftrightarrow",
    (":", r"\equiv"): ":=",
    (r"\not", "="): r"\ne",
    (r"\not", r"\in"): r"\notin",
    (r"\mid", r"\mid"): r"\|",
}

RELATIONS = names(r"""
    = := =: \equiv \ne < > \le \ge \prec \preceq \succ \succeq \sim \approx \propto \in \subset \to \leftarrow \ll \gg
""")
IMPLICATIONS = names(r"\Rightarrow \Leftarrow \Leftrightarrow")
OPERATORS = names(r"+ - / \pm \mp \cdot \times \div \otimes \odot \oplus \circ \cup \cap")
OPENERS = names(r"( [ \{ \langle \lfloor \lceil")
CLOSERS = names(r") ] \} \rangle \rfloor \rceil")
# Tokens after which an operand is due.
EXPECTANT = RELATIONS | OPERATORS | OPENERS | names(r"^ _ \lvert \lVert")

# These two pass from the tokeniser to the splitter only: `REMARK { text } sign` and `NAMED { name } { expression }`.
REMARK = r"\@remark"
NAMED = r"\@named"

DECORATIONS = names(r"""
    \mathbf \mathbb \mathcal \mathfrak \hat \tilde \bar \check \vec \dot \ddot \breve \acute \grave \mathring
    \underline
""")
# Operators under which `\underset` puts a subscript; named without a backslash.
WITH_LIMITS = names("""
    arg min max argmin argmax sup inf lim limsup liminf plim sum prod minimize maximize minimise maximise E mathbb
""")
UPRIGHT = names(r"\mathrm \operatorname \operatornamewithlimits \mathsf \mathit \mathtt \mathup \symup")
TEXT = names(r"""
    \text \textrm \textnormal \textup \textit \textsf \texttt \textsc \textsl \textmd \textbf \emph \mbox \hbox \fbox
""")
FONT_SWITCHES = {
    r"\bf": r"\mathbf",
    r"\boldmath": r"\mathbf",
    r"\cal": r"\mathcal",
    r"\rm": r"\mathrm",
    r"\sf": r"\mathrm",
    r"\tt": r"\mathrm",
    r"\it": r"\mathrm",
}
STYLES = names(r"""
    \displaystyle \textstyle \scriptstyle \scriptscriptstyle \tiny \scriptsize \footnotesize \small \normalsize \large
    \Large \LARGE \huge \Huge \normalfont \upshape \itshape \bfseries \rmfamily \sffamily \em
""")
SILENT = STYLES | names(r"""
    \limits \nolimits \displaylimits \nonumber \notag \qed \qedhere \blacksquare \hline \hdashline \toprule \midrule
    \bottomrule \relax \protect \allowbreak \displaybreak \nobreak \mathstrut \strut \pause \xspace \centering
    \noindent \begingroup \endgroup \delimsize \! \/ \- \negthinspace \negmedspace \negthickspace \smallskip \medskip
    \bigskip \checkmark \footnotemark \hfil \par $ \( \) \[ \]
""")
# In eighteenths of a quad.
SPACES = {r"\,": 3, r"\thinspace": 3, r"\:": 4, r"\>": 4, r"\medspace": 4, r"\;": 5, r"\thickspace": 5, "~": 6}
SPACES |= {"\\ ": 6, "\\\n": 6, "\\\t": 6, "\\": 6, r"\space": 6, r"\enspace": 9, r"\enskip": 9}
SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))
# Commands that vanish with this many arguments.
DISCARDED = dict.fromkeys(
    names(r"""
    \label \tag \phantom \hphantom \vphantom \color \vspace \noalign \cline \footnote \cite \citep \citet \index
    \tikzmark \rowcolor \cellcolor \eqno \leqno \require \marginnote
"""),
    1,
) | {r"\rule": 2, r"\setlength": 2}
# Commands that leave their last argument, after this many others.
TRANSPARENT = dict.fromkeys(
    names(r"""
    \boxed \Aboxed \ensuremath \mathop \mathrel \mathbin \mathord \mathopen \mathclose \mathinner \mathpunct \smash
    \mathclap \mathllap \mathrlap \clap \llap \rlap \lefteqn \shoveleft \shoveright \cancel \bcancel \xcancel \alert
    \only \uncover \visible \onslide \mathnormal \bbox \vcenter \mathlarger \mathsmaller \displaylines
"""),
    0,
)
TRANSPARENT |= dict.fromkeys(names(r"\textcolor \mathcolor \colorbox \raisebox \scalebox \cancelto \class \href"), 1)
TRANSPARENT |= {r"\fcolorbox": 2, r"\resizebox": 2, r"\multicolumn": 2}

# Environments are named here without their star.
DISPLAYS = names("""
    equation align gather multline eqnarray flalign alignat xalignat displaymath dmath IEEEeqnarray empheq
""")
ROWS = DISPLAYS | names("split aligned gathered alignedat multlined subequations math")
WITH_ARGUMENT = names("alignat xalignat alignedat IEEEeqnarray empheq array subarray")
MATRICES = names("matrix pmatrix bmatrix Bmatrix smallmatrix psmallmatrix bsmallmatrix vmatrix Vmatrix")
CASES = names("cases dcases rcases")
