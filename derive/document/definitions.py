"""The ways to define a macro."""

import re
from collections.abc import Callable

from derive.document.cursor import Cursor, without_comments
from derive.document.lexer import lexemes
from derive.document.macros import Macro, Macros

_PARAMETER_TEXT = re.compile(r"[^{}]{0,200}(?=\{)")
_XPARSE_LETTER = re.compile(r"[+!]?[a-zA-Z]")
_COMMAND = re.compile(r"\\(?:[a-zA-Z@]+|.)")


def _name(cursor: Cursor) -> str:
    return (cursor.argument() or "").strip()


def _parameters(cursor: Cursor) -> tuple[str, ...]:
    count = (cursor.option() or "").strip()
    parameters = [""] * int(count) if re.fullmatch("[0-9]", count) else []
    if parameters and (default := cursor.option()) is not None:
        parameters[0] = "[" + default
    return tuple(parameters)


def _command(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, parameters, body = _name(cursor), _parameters(cursor), cursor.argument()
    return {} if body is None else {name: Macro(body, parameters)}


def _provided(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    return {name: macro for name, macro in _command(cursor, macros).items() if name not in macros}


def _operator(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, body = _name(cursor), cursor.argument()
    return {} if body is None else {name: Macro(f"\\operatorname{{{body}}}")}


def _paired(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, left, right = _name(cursor), cursor.argument(), cursor.argument()
    return {name: Macro(f"\\left{left} #2\\right{right}", ("[", ""), starred=True)} if left and right else {}


def _paired_with_body(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, parameters = _name(cursor), _parameters(cursor)
    left, right, body = cursor.argument(), cursor.argument(), cursor.argument()
    if not (left and right and body):
        return {}
    # The optional size comes first, so each argument moves up by one.
    body = re.sub("#([1-8])", lambda match: f"#{int(match[1]) + 1}", body)
    return {name: Macro(f"\\left{left} {body}\\right{right}", ("[", *parameters), starred=True)}


def _def(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, pattern, body = _name(cursor), cursor.match(_PARAMETER_TEXT), cursor.group()
    if pattern is None or body is None:
        return {}
    opener, *closers = (part.strip() for part in re.split("#[1-9]", without_comments(pattern)))
    if "[" in closers or any(len(lexemes(part)) > 1 for part in (opener, *closers)):
        return {}
    return {name: Macro(body, tuple(closers), opener)}


def _let(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name = _name(cursor)
    cursor.accept("=")
    meaning = _name(cursor)
    return {name: macros.get(meaning) or Macro(meaning, builtin=True)}


def _document_command(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, signature, body = _name(cursor), Cursor(cursor.group() or ""), cursor.group()
    parameters = []
    while letter := signature.match(_XPARSE_LETTER):
        if letter[-1] not in "mO":
            return {}
        parameters.append("" if letter[-1] == "m" else "[" + (signature.group() or ""))
    return {} if body is None else {name: Macro(body, tuple(parameters))}


def _environment(cursor: Cursor, macros: Macros) -> dict[str, Macro]:
    name, parameters, begin, end = _name(cursor), _parameters(cursor), cursor.group(), cursor.group()
    if begin is None or end is None:
        return {}
    return {f"\\begin{{{name}}}": Macro(begin, parameters), f"\\end{{{name}}}": Macro(end)}


DEFINERS: dict[str, Callable[[Cursor, Macros], dict[str, Macro]]] = {
    r"\newcommand": _command,
    r"\renewcommand": _command,
    r"\DeclareRobustCommand": _command,
    r"\newrobustcmd": _command,
    r"\providecommand": _provided,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired,
    r"\DeclarePairedDelimiterX": _paired_with_body,
    r"\def": _def,
    r"\gdef": _def,
    r"\edef": _def,
    r"\xdef": _def,
    r"\let": _let,
    r"\NewDocumentCommand": _document_command,
    r"\RenewDocumentCommand": _document_command,
    r"\DeclareDocumentCommand": _document_command,
    r"\newenvironment": _environment,
    r"\renewenvironment": _environment,
}
_DEFINER = re.compile(r"\\(?:" + "|".join(name[1:] for name in DEFINERS) + ")(?![a-zA-Z@])")


def read_definition(definer: str, cursor: Cursor, macros: Macros) -> None:
    """Record the definition whose defining command the cursor has just passed."""
    cursor.accept("*")
    for name, macro in DEFINERS[definer](cursor, macros).items():
        if _COMMAND.match(name):
            macros.define(name, macro)


def take_definitions(text: str, macros: Macros) -> str:
    """Record every definition in the text, and return it with spaces in their place."""
    if not _DEFINER.search(text):
        return text
    cursor = Cursor(without_comments(text))
    kept = []
    while found := _DEFINER.search(cursor.text, cursor.position):
        kept.append(text[cursor.position : found.start()])
        cursor.position = found.end()
        read_definition(found[0], cursor, macros)
        kept.append(re.sub(".", " ", text[found.start() : cursor.position]))
    return "".join(kept) + text[cursor.position :]
