"""Feeds the reader broken input, and reports each crash, hang and broken promise once, shrunk.

python tests/document/fuzz.py TARGET [--seconds 600] [--seed 0] [DOCUMENT...]
"""

import argparse
import random
import re
import signal
import time
import traceback
from contextlib import suppress
from pathlib import Path

from derive.document import read_events, snippet, split_chains, vocabulary
from derive.document.events import Directive, Formula, FormulaError
from derive.model.source import InputError
from derive.read import read_text

PIECES = re.findall(
    r"\S+",
    r"""a b x y A B X n i 0 1 2 . , ; : ' + - * / = = < > ^ _ ^ _ { } { } ( ) ( ) [ ] | || & \\ $ % # #1 ~ ! \{ \} \|
    θ ᵀ ² ₁ ℝ √ ½ é θ̂ ≤ \alpha \Sigma \top \sum \prod \int \lim \log \exp \det \nabla \partial \min \arg \infty \ldots
    \left \right \middle \left( \right) \left| \right| \right. \big \frac \sqrt \binom \over \overset \underset \not
    \underbrace \substack \xrightarrow \mathchoice \hspace \kern \text{ \text{where} \text{i.i.d.} \mathrm{d} \mathrm{T}
    \mathbb{E} \mathbb{R} \mathcal{N} \operatorname{tr} \mathrm{Var} \forall \quad \eqref{a} \begin \end \begin{align}
    \end{align} \begin{pmatrix} \end{pmatrix} \begin{array}{c} \end{array} \begin{cases} \end{cases} _{i=1}^n ^{-1}""",
) + [" ", " ", "\n"]
RARE = sorted(
    {*vocabulary.SYNONYMS, *vocabulary.RELATIONS, *vocabulary.SILENT, *vocabulary.SPACES, *vocabulary.DISCARDED}
    | {*vocabulary.TRANSPARENT, *vocabulary.TEXT, *vocabulary.UPRIGHT, *vocabulary.FONT_SWITCHES}
)
MACROS = re.findall(
    r"\S+",
    r"""\p \q \r \p \q \r #1 #2 [1] [2] { } { } \def\p \def\q#1 \def\r(#1,#2) \newcommand{\p} \renewcommand\q \let\p
    \let \DeclareMathOperator{\r} \DeclarePairedDelimiter\q \NewDocumentCommand\p{m}
    \newenvironment{e} \begin{e} \end{e}""",
)
MARKUP = re.findall(
    r"\S+",
    r"""$ $ $$ $$ \[ \] \( \) \section{ \item \input{ \iffalse \else \fi \verb \begin{document} \begin{verbatim} \label{
    \begin{frame} <!-- --> ``` ```{math} ```{note} ::: --- # > ` {#eq-a} Let where
    matrix is positive definite assume""",
) + ["\n\n", "\n- ", "\n    ", "\n% derive: let ", "\n% derive: assume ", "<!-- derive: let "]
SEEDS = [
    r"\begin{align} \mathbb{E}[\|y - Xb\|^2] &= \operatorname{tr}(A^\top A) \\ &\le \sum_{i=1}^n x_i^2 \end{align}",
    r"\nabla_x (x^\top A x) = (A + A^\top) x \quad \text{where } A \in \mathbb{R}^{n \times n}",
    r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad - bc, \; x \sim \mathcal{N}(0, \sigma^2 I_n)",
    r"f(x) := \int_0^\infty e^{-tx} \, \mathrm{d}t \Rightarrow \frac{\partial f}{\partial x} = -\frac{1}{x^2}",
]


def tokens_of(event):
    tokens = event.tokenize(event.source.text[event.start : event.end], event.start)
    assert all(token.text for token in tokens), "an empty token"
    assert all(event.start <= token.start <= token.end <= event.end for token in tokens), "a span outside the formula"
    return tokens


def tokenise(text):
    with suppress(FormulaError):
        tokens_of(snippet(text, "fuzz"))


def split(text):
    with suppress(FormulaError):
        for chain in split_chains(tokens_of(snippet(text, "fuzz"))):
            assert len(chain.sides) == len(chain.links) + 1
            for side in chain.sides:
                texts = {token.text for token in side if not token.word}
                assert not texts & {r"\quad", vocabulary.REMARK, vocabulary.NAMED}, "layout in a side"
                assert not texts & {"&", "\\\\"} or any(text.startswith(r"\begin") for text in texts), "a row in a side"


def scan(text):
    for name in ("fuzz.tex", "fuzz.md"):
        for event in read_events(Path(name), text=text):
            if isinstance(event, Formula | Directive):
                assert 0 <= event.start <= event.end <= len(event.source.text)
                with suppress(FormulaError):
                    tokens_of(event)


def parse(text):
    with suppress(InputError):
        for claim in read_text(text, "fuzz.tex").claims:
            assert "internal error" not in claim.reading.unreadable, claim.reading.unreadable
            list(claim.alternatives())


# What each target runs, the pieces that it adds to the common ones, and whether its input is a whole document.
TARGETS = {
    "tokeniser": (tokenise, [], False),
    "macros": (tokenise, MACROS * 4, False),
    "splitter": (split, [], False),
    "documents": (scan, MACROS + MARKUP * 2, True),
    "parser": (parse, [], True),
}


def pieces_of(text):
    return re.findall(r"\\[a-zA-Z]+|\\.|[a-z]{2,}|.", text, re.DOTALL)


def inputs(target, seed, samples=()):
    """Random pieces, and samples with a few pieces dropped, added, swapped or repeated."""
    _, extra, whole = TARGETS[target]
    chance, pool = random.Random(seed), PIECES + extra
    samples = [*samples, *(f"$${formula}$$" if whole else formula for formula in SEEDS)]

    def piece():
        chosen = chance.choice(RARE if chance.random() < 0.1 else pool)
        return chosen + " " * chosen[-1].isalpha()

    while True:
        if chance.random() < 0.4:
            text = "".join(piece() for _ in range(chance.randint(1, 20)))
            yield f"$${text}$$" if target == "parser" else text
            continue
        parts = pieces_of(chance.choice(samples))
        for _ in range(chance.randint(1, 4)):
            start, other = chance.randint(0, len(parts)), chance.randint(0, len(parts))
            parts[start : start + chance.randint(0, 2)] = chance.choice([[], [piece()], parts[other : other + 4]])
        yield "".join(parts)


def fault(run, text, patience=5):
    """Where the run fails, or None."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, patience)
    try:
        run(text)
    except TimeoutError:
        return "hang"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def shrunk(run, text, found):
    parts = pieces_of(text)
    for width in (64, 16, 4, 3, 2, 1, 1):
        for start in reversed(range(0, len(parts), max(1, width // 2))):
            shorter = parts[:start] + parts[start + width :]
            if fault(run, "".join(shorter)) == found:
                parts = shorter
    return "".join(parts)


def samples_from(paths, whole):
    for path in paths:
        if whole:
            lines = path.read_text().splitlines(keepends=True)
            yield from ("".join(lines[start : start + 10]) for start in range(0, len(lines), 5))
        else:
            yield from (
                e.source.text[e.start : e.end] for e in read_events(path) if isinstance(e, Formula) and e.display
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("documents", nargs="*", type=Path, help="samples to mutate")
    parser.add_argument("--seconds", type=float, default=600, help="of processor time")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_intermixed_args()
    run, _, whole = TARGETS[arguments.target]
    texts = inputs(arguments.target, arguments.seed, list(samples_from(arguments.documents, whole)))
    deadline, faults, count = time.process_time() + arguments.seconds, set(), 0
    while time.process_time() < deadline:
        count, text = count + 1, next(texts)
        if (found := fault(run, text)) and found not in faults:
            faults.add(found)
            print(f"{found}: {text if found == 'hang' else shrunk(run, text, found)!r}", flush=True)
    print(f"{arguments.target}: {count} inputs, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
