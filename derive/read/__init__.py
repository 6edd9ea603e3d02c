"""Reads documents and formulas into claims, each with its meaning in context."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from derive.document import directive, find_documents, read_events, snippet
from derive.document.events import Directive, Event, FormulaError
from derive.model.claims import Transcript
from derive.model.source import InputError
from derive.read.declarations import declare
from derive.read.flow.discourse import Discourse
from derive.read.formulas import parse_formula
from derive.read.meaning.chance import events
from derive.read.meaning.expressions import Reader
from derive.read.meaning.interpreter import Setting
from derive.read.readings import Step, attempt, settle_sizes, with_sizes
from derive.read.scope import Entry, Scope
from derive.read.usage import Usage
from derive.tree import Expr, Named, Relation, ShapeError, Symbol, size_symbol

__all__ = ["read_documents", "read_expression", "read_formula", "read_text"]


def _directives(declarations: Sequence[str]) -> list[Directive]:
    return [directive(text, "--let") for text in declarations]


def _read(transcript: Transcript, document: Sequence[Event], declarations: Sequence[str]) -> Transcript:
    Discourse(transcript).read([*_directives(declarations), *document])
    return transcript


def read_documents(paths: Sequence[Path], context: Path | None = None, declarations: Sequence[str] = ()) -> Transcript:
    """Each document starts with only the given declarations."""
    transcript = Transcript()
    for path in find_documents(paths):
        _read(transcript, read_events(path, context, opened=transcript.files), declarations)
    return transcript


def read_text(text: str, name: str, context: Path | None = None, declarations: Sequence[str] = ()) -> Transcript:
    """Reads a text as if it were the file of that name."""
    return _read(Transcript(), read_events(Path(name), context, text), declarations)


def read_formula(formula: str, declarations: Sequence[str] = ()) -> Transcript:
    return _read(Transcript(), [snippet(formula, "-e")], declarations)


def read_expression(
    latex: str, declarations: Sequence[str] = (), names: Iterable[Symbol | Named] = ()
) -> tuple[Expr, tuple[Relation, ...]]:
    """One expression or relation, and the declared assumptions. Raises InputError or ShapeError."""
    scope = Scope(_entries(names))
    for declaration in _directives(declarations):
        scope = declare(scope, declaration)
    parsed = parse_formula(snippet(latex, "-e"))
    try:
        for error in (parsed.error, *(side.error for chain in parsed.chains for side in chain.sides if side)):
            if error is not None:
                raise error
        sides, setting = parsed.expressions, Setting(scope, Usage(parsed.expressions))
        if len(parsed.chains) != 1 or len(sides) != len(parsed.chains[0].links) + 1 or len(sides) > 2:
            raise FormulaError("one expression or one relation is needed")
        if len(sides) == 2:
            reading = attempt(
                Step(parsed.chains[0].links[0].sign.text, sides[0], sides[1], sides[0]), setting, {}
            ).reading
            if not reading.goals:
                raise ShapeError(reading.misfit) if reading.misfit else FormulaError(reading.unreadable)
            return reading.goals[0].relation, reading.goals[0].assumptions
        reader = Reader(setting, {})
        value = reader.value(sides[0])
        if reader.obstacles:
            raise FormulaError(next(iter(reader.obstacles.values())))
        assumptions = [event for assumption in scope.assumptions for event in events(reader, assumption.relation)]
        settle_sizes(reader, [value, *assumptions])
        return with_sizes(reader, value), tuple(with_sizes(reader, assumption) for assumption in assumptions)
    except FormulaError as error:
        raise InputError(f"cannot read '{latex[:200]}': {error}") from None


def _entries(names: Iterable[Symbol | Named]) -> dict[str, Entry]:
    """A script's own symbols and definitions, under the keys that their LaTeX has here."""
    entries: dict[str, Entry] = {}
    for name in names:
        for symbol in name.free:
            if symbol == size_symbol(symbol.name):
                entries.setdefault(symbol.name, Entry((), properties=symbol.properties, declared=True, value=symbol))
        function = isinstance(name, Named) and name.name.endswith(")") and bool(name.arguments)
        written = parse_formula(
            snippet(name.name[: name.name.rfind("(")] if function else name.name, "name")
        ).expressions
        if len(written) == 1:
            properties = name.properties if isinstance(name, Symbol) else Entry().properties
            entries[written[0].key + "()" * function] = Entry(properties=properties, declared=True, value=name)
    return entries
