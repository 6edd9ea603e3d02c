"""A first context file for a document, from its prose and the shapes that its formulas imply."""

from pathlib import Path

from derive.model.source import Place
from derive.read import read_documents

HEADER = """\
% A draft of declarations for {name}. Correct it, and pass it to derive check with --context.
% The lines in force repeat what the document says in words. Those after a % are guesses from its formulas.
% A declared name is trusted: a step that fails under its declaration is refuted.
"""


def draft_context(path: Path) -> str:
    """A stated name is declared where a claim first uses it, and again wherever its meaning changes."""
    lines: list[str] = []
    current: dict[str, str] = {}
    for claim in read_documents([path]).claims:
        new = [
            v for v in claim.reading.variables if v.name not in current or v.stated and current[v.name] != v.declaration
        ]
        current.update((variable.name, variable.declaration) for variable in new)
        if new:
            lines += ["", _at(claim.place, path), *("% " * (not v.stated) + f"let {v.declaration}" for v in new)]
    return HEADER.format(name=" ".join(path.name.split())) + "".join(line + "\n" for line in lines)


def _at(place: Place, path: Path) -> str:
    if place.cell is not None:
        return f"at cell {place.cell} line {place.line}"
    return f"at line {place.line}" + f" of {Path(place.file).name}" * (Path(place.file) != path)
