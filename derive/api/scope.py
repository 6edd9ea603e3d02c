"""The code that called the API: its place, and the names that its LaTeX and SymPy operands may use."""

import linecache
import sys
from traceback import walk_tb
from types import FrameType

from derive import tree as t
from derive.api.names import Function
from derive.api.terms import Statement, Term
from derive.model.source import Place
from derive.printing import vocabulary
lazy from derive.read import read_expression


def is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("derive.api.", "contextlib"))


def caller() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and is_ours(frame):
        frame = frame.f_back
    return frame


def failing_line(error: BaseException) -> tuple[Place, str]:
    """The place and text of the innermost line of the script itself that led to an error."""
    frames = [(frame, line) for frame, line in walk_tb(error.__traceback__) if not is_ours(frame)]
    file = frames[0][0].f_code.co_filename
    line = [line for frame, line in frames if frame.f_code.co_filename == file][-1]
    return Place(file, line), linecache.getline(file, line).strip()


def variables() -> list[object]:
    frame = caller()
    return [*frame.f_globals.values(), *frame.f_locals.values()]


def functions_in_scope() -> tuple[t.Named, ...]:
    return tuple(value.expr for value in variables() if isinstance(value, Function))


def names_in_scope() -> list[t.Symbol | t.Named]:
    """What the caller's variables hold, and what those mention. Of two with one name, the local or later one wins."""
    held = [value.expr for value in variables() if isinstance(value, Term)]
    plain = [tree for tree in held if isinstance(tree, t.Symbol) or (isinstance(tree, t.Named) and not tree.arguments)]
    functions = functions_in_scope()
    names = (*vocabulary([*plain, *functions], functions), *plain, *functions)
    return list({name.name: name for name in names}.values())


def parse(latex: str, *declarations: str) -> Term | Statement:
    """Read LaTeX. It may use the names that the calling code holds in variables, and those of the declarations."""
    tree, assumptions = read_expression(latex, declarations, names_in_scope())
    return Statement(tree, assumptions) if isinstance(tree, t.Relation) else Term(tree)
