"""Tokens, chains and events as short strings, for tests to compare."""

from pathlib import Path

from derive.document import read_events, snippet, split_chains
from derive.document.events import Break, Directive, Formula, Prose


def tokens_of(event):
    return event.tokenize(event.source.text[event.start : event.end], event.start)


def spell(tokens):
    return " ".join(f'"{token.text}"' if token.word else token.text for token in tokens)


def tokenized(latex):
    return spell(tokens_of(snippet(latex, "test")))


def chains_of(latex):
    return split_chains(tokens_of(snippet(latex, "test")))


def spell_chain(chain):
    parts = [spell(chain.sides[0]).replace(" ", "")]
    for link, side in zip(chain.links, chain.sides[1:], strict=True):
        parts += [link.sign.text, spell(side).replace(" ", "")]
    return (f"[{chain.joint}] " if chain.joint else "") + " ".join(parts).strip()


def outline(events):
    lines = []
    for event in events:
        match event:
            case Formula():
                fence = "$$" if event.display else "$"
                lines.append(fence + " ".join(spell_chain(chain) for chain in split_chains(tokens_of(event))))
            case Directive():
                lines.append("derive: " + event.source.text[event.start : event.end])
            case Prose():
                lines.append(event.text)
            case Break():
                lines.append(f"<{event.kind} {event.name}".strip() + ">")
            case _:
                lines.append(f"note {event.place.line}: {event.message}")
    return lines


def read(text, name="notes.tex", context=None):
    return outline(read_events(Path(name), context, text))


def mathematics(lines):
    return [line for line in lines if line.startswith(("$", "derive:", "note"))]
