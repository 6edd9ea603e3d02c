"""The commands, their options and their help."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn
lazy from importlib.metadata import version

from derive.report.escape import printable
from derive.workflow.settings import FORMATS, RULES, Settings

EXAMPLES = {
    "derive": r"""examples:
  derive check notes.tex
  derive check -e '(AB)^\top = A^\top B^\top' --let 'A, B \in \mathbb{R}^{n \times n}'
  derive errata notes.tex -o errata.tex

`derive COMMAND --help` shows a command's options.""",
    "check": r"""examples:
  derive check notes.tex chapters/
  derive check -e '(AB)^\top = A^\top B^\top' --let 'A, B \in \mathbb{R}^{n \times n}'
  derive check lecture.md --context lecture.derive --format html -o report.html
  derive check notes.tex --diff | patch -p1
  derive check course/ --write-baseline known.json; derive check course/ --baseline known.json

exit status:
  0  every claim holds
  1  a claim is refuted or ill-formed
  2  wrong call or unreadable file
  3  nothing is wrong, but a claim is undecided or none was found""",
    "prove": """examples:
  derive prove
  derive prove my_proofs/ --explain

The exit status is that of `check`, but an erratum passes when it fails as printed.""",
    "simplify": r"""example:
  derive simplify -e '\mathbb{E}[x^\top A x]' --let 'A \in \mathbb{R}^{d \times d}' --let 'x \sim \mathcal{N}(0, I_d)'

The closed form goes to standard output, its verdict and conditions to standard error.
The exit status is 3 if none is found.""",
    "errata": """examples:
  derive errata notes.tex -o errata.tex
  derive errata notes.tex --format markdown""",
    "latex": """examples:
  derive latex -o formulas.tex
  derive latex notes.tex --fragment""",
    "init": """example:
  derive init lecture.md -o lecture.derive; derive check lecture.md --context lecture.derive""",
    "lsp": """example:
  derive lsp      (as the server command of an editor, for LaTeX and Markdown files)""",
}
# Their values are mathematics, which may start with a minus.
MATHEMATICAL_OPTIONS = {"-e": "--expression", "--expression": "--expression", "--let": "--let"}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"derive: error: {printable(message)}\nSee `{self.prog} --help`.\n")


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> NoReturn:
        print("derive", version("derive-check"))
        parser.exit()


def number(key: str, kind: type) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if RULES[key].accepts(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {RULES[key].expected}, not {text!r}")

    return convert


def add_output(parser: Parser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=None, metavar="FILE", help="write here; never to an input")


def add_declarations(parser: Parser, context: bool = True) -> None:
    parser.add_argument("--let", action="append", metavar="DECLARATION", help="declare or assume; may be repeated")
    if context:
        parser.add_argument("--context", type=Path, metavar="FILE", help="take declarations from this file")


def add_effort(parser: Parser, many_claims: bool = True) -> None:
    usual = Settings()
    add = parser.add_argument
    if many_claims:
        add("--digits", type=number("digits", int), metavar="N", help=f"numerical precision (default {usual.digits})")
        add("-j", "--jobs", type=number("jobs", int), metavar="N", help="most worker processes (default: one a core)")
    add("--timeout", type=number("timeout", float), metavar="S", help=f"seconds for a claim (default {usual.timeout})")
    add("--config", type=Path, default=None, metavar="FILE", help="settings, instead of the nearest derive.toml")


def add_report(parser: Parser) -> None:
    add = parser.add_argument
    add("--format", choices=FORMATS, help="the kind of report (default text)")
    add("-v", "--verbose", action="store_true", help="also show the claims that hold, definitions and premises")
    add("--explain", action="store_true", help="show the steps of each proof")
    add("--thorough", action="store_true", help="run and report all three witnesses for each claim")
    add("--allow-undecided", action="store_true", help="exit with 0 instead of 3")
    add_output(parser)
    add_effort(parser)


def add_check(parser: Parser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, default=[], metavar="PATH", help="LaTeX, Markdown, notebooks, or folders")
    add("-e", "--expression", action="append", default=[], metavar="FORMULA", help="check this formula instead")
    add_declarations(parser)
    add_report(parser)
    add("--diff", action="store_true", default=False, help="show the first fix for each slip, as a patch")
    add("--no-fixes", action="store_false", dest="fixes", help="do not search for fixes")
    add("--exclude", action="append", metavar="GLOB", help="leave out these files; may be repeated")
    add("--baseline", type=Path, metavar="FILE", help="fail only on findings that are not listed here")
    add("--write-baseline", type=Path, default=None, metavar="FILE", help="list the present findings as known")
    add("--watch", action="store_true", default=False, help="check again at every save, until Ctrl-C")


def add_prove(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, default=[], metavar="PATH", help="default: the bundled scripts")
    add_report(parser)


def add_simplify(parser: Parser) -> None:
    parser.add_argument("-e", "--expression", required=True, help="an expectation, gradient, minimiser or limit")
    add_declarations(parser, context=False)
    parser.add_argument("--format", choices=("text", "json"), dest="form", default="text", help="default text")
    add_output(parser)
    add_effort(parser, many_claims=False)


def add_sheet(parser: Parser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, default=[], metavar="PATH", help="documents or scripts; default: bundled proofs")
    add_declarations(parser)
    add("--format", choices=("latex", "markdown"), dest="form", default="latex", help="default latex")
    add("--fragment", action="store_true", default=False, help=r"leave out the preamble, for \input")
    add_output(parser)
    add_effort(parser)


def add_init(parser: Parser) -> None:
    parser.add_argument("document", type=Path, metavar="DOCUMENT")
    add_output(parser)


def add_lsp(parser: Parser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; editors often pass it")


COMMANDS = {
    "check": (add_check, "Check each step of documents, or of one formula. Never runs code."),
    "prove": (add_prove, "Run proof scripts, and report each claim's witnesses."),
    "simplify": (add_simplify, "Derive a closed form, and print it as checked LaTeX."),
    "errata": (add_sheet, "Write an errata sheet: where, as printed, why it is wrong, the checked correction."),
    "latex": (add_sheet, "Write the formulas that hold as LaTeX, with their assumptions and verdicts."),
    "init": (add_init, "Draft a context file from a document's prose and inferred shapes."),
    "lsp": (add_lsp, "Run the language server, on standard input and output."),
}
HELP_STYLE: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}


def command_parser(name: str) -> Parser:
    """Options that are settings too are left out of the result unless given, so that they override the file."""
    add_options, job = COMMANDS[name]
    parser = Parser(
        f"derive {name}", description=job, epilog=EXAMPLES[name], argument_default=argparse.SUPPRESS, **HELP_STYLE
    )
    add_options(parser)
    parser.set_defaults(command=name)
    return parser


def main_parser() -> Parser:
    parser = Parser("derive", description="Check derivations, step by step.", epilog=EXAMPLES["derive"], **HELP_STYLE)
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, job) in COMMANDS.items():
        commands.add_parser(name, help=job)
    return parser


def with_values_attached(arguments: Sequence[str]) -> Iterator[str]:
    rest = iter(arguments)
    for argument in rest:
        if argument in MATHEMATICAL_OPTIONS and (value := next(rest, None)) is not None:
            yield f"{MATHEMATICAL_OPTIONS[argument]}={value}"
        else:
            yield argument


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    if not arguments or arguments[0] not in COMMANDS:
        parser = main_parser()
        parser.parse_args(arguments[:1])
        parser.print_help(sys.stderr)
        parser.exit(2)
    parser = command_parser(arguments[0])
    rest = list(with_values_attached(arguments[1:]))
    # Paths may stand between options, but that way of parsing does not know `--`.
    call = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    if call.command == "check" and (conflict := check_conflict(call)):
        parser.error(conflict)
    return call


def check_conflict(call: argparse.Namespace) -> str:
    if bool(call.paths) == bool(call.expression):
        return "give either documents or -e FORMULA"
    if call.expression and (call.watch or call.write_baseline or "context" in call):
        return "--context, --watch and --write-baseline need documents; declare a formula's names with --let"
    if call.diff and ("format" in call or "fixes" in call):
        return "--diff goes with neither --format nor --no-fixes"
    if call.write_baseline and (call.watch or call.diff or call.output):
        return "--write-baseline goes with none of --watch, --diff and -o"
    return ""
