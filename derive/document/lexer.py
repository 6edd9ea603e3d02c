"""Cuts LaTeX into commands and characters. Unicode mathematics becomes the LaTeX that it stands for."""

import re
import unicodedata
from functools import lru_cache

from derive.document.events import Token

_RAISED = "⁰¹²³⁴-ⁿⁱᵀᴴᵃᵇᶜᵈᵉʲᵏˡᵐᵖʳˢᵗᵘᵛˣ"
_LOWERED = "₀-₎ₐ-ₜᵢᵣᵤᵥⱼ"
_LEXEME = re.compile(
    rf"(%[^\n]*\n?[ \t]*)|(\s+)|\\(?:[a-zA-Z]+|.)|#\d|[{_RAISED}]+|[{_LOWERED}]+|.[\u0300-\u036f\u20d7]*", re.DOTALL
)

_SIGNS: dict[str, str] = dict(
    re.findall(
        r"(\S)=(\S+)",
        r"""
    −=- –=- ‐=- ‑=- ∗=* ⋆=* ×=\times ·=\cdot ⋅=\cdot ∙=\cdot ÷=\div ⁄=/ ∕=/ ±=\pm ∓=\mp ∘=\circ ⊗=\otimes ⊙=\odot
    ⊕=\oplus ≤=\le ⩽=\le ≦=\le ≥=\ge ⩾=\ge ≧=\ge ≠=\ne ≈=\approx ≃=\simeq ≅=\cong ≡=\equiv ∼=\sim ∝=\propto ≔=\coloneqq
    ≕=\eqqcolon ≜=\triangleq ≝=\triangleq ≺=\prec ≻=\succ ⪯=\preceq ≼=\preceq ⪰=\succeq ≽=\succeq ≪=\ll ≫=\gg ∈=\in
    ∊=\in ∉=\notin ⊂=\subset ⊆=\subseteq ∪=\cup ∩=\cap ∅=\emptyset →=\to ⟶=\to ←=\leftarrow ↦=\mapsto ⇒=\Rightarrow
    ⟹=\Rightarrow ⇐=\Leftarrow ⟸=\Leftarrow ⇔=\Leftrightarrow ⟺=\Leftrightarrow ↔=\Leftrightarrow ∴=\therefore
    ∀=\forall ∃=\exists ∑=\sum ∏=\prod ∫=\int ∂=\partial ∇=\nabla ∞=\infty √=\sqrt ⊤=\top ⊺=\top ⊥=\perp ⟂=\perp
    †=\dagger ′=' ’=' ″='' ‖=\| ∥=\| ∣=\mid ⟨=\langle ⟩=\rangle 〈=\langle 〉=\rangle ⌊=\lfloor ⌋=\rfloor ⌈=\lceil
    ⌉=\rceil …=\ldots ⋯=\ldots ⋮=\vdots ⋱=\ddots ℓ=\ell ∆=\Delta ϵ=\epsilon ε=\varepsilon ϕ=\phi φ=\varphi ϑ=\vartheta
    ϱ=\varrho ς=\varsigma ϖ=\varpi λ=\lambda Λ=\Lambda ο=o ■=\qed □=\qed ∎=\qed
    """,
    )
)
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u20d7": "vec"}
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "BOLD": "mathbf"}


def lex(text: str, offset: int = 0) -> list[Token]:
    """Comments are left out, and each run of white space is one " "."""
    tokens = []
    for match in _LEXEME.finditer(text):
        start, end = match.span()
        if match.lastindex is None:
            tokens.append(Token(match[0], start + offset, end + offset))
        elif match.lastindex == 2:
            tokens.append(Token(" ", start + offset, end + offset))
    return tokens


@lru_cache(maxsize=4096)
def lexemes(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in lex(text))


@lru_cache(maxsize=4096)
def as_latex(lexeme: str) -> str:
    """The LaTeX for a lexeme outside ASCII, or the lexeme itself if there is none."""
    if lexeme in _SIGNS:
        return _SIGNS[lexeme]
    first = lexeme[0]
    if unicodedata.category(first) == "Cf":  # zero-width spaces, invisible times
        return ""
    form = unicodedata.decomposition(first).partition(" ")[0]
    plain = unicodedata.normalize("NFKC", lexeme)
    if form == "<super>":
        return "^{" + plain + "}"
    if form == "<sub>":
        return "_{" + plain + "}"
    if form == "<fraction>":
        return "\\frac{" + plain.replace("⁄", "}{") + "}"
    parts = unicodedata.normalize("NFD", lexeme)
    base, mark = parts[:-1], parts[-1]
    if base and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{base}}}"
    name = unicodedata.name(first, "")
    if form == "<font>":
        return next((f"\\{font}{{{plain}}}" for word, font in _FONTS.items() if word in name), plain)
    if plain == first and (greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name)):
        return "\\" + (greek[2].lower() if greek[1] == "SMALL" else greek[2].title())
    return plain
