"""Errata sheets, and sheets of the formulas that hold, as LaTeX or Markdown."""

from collections.abc import Sequence

from derive.api.book import Book
from derive.model.claims import Transcript
from derive.model.results import Result
from derive.sheets import markdown, tex
from derive.sheets.blocks import Block
from derive.sheets.entries import sections
from derive.sheets.errata import errata_blocks
from derive.sheets.evidence import result_blocks
from derive.sheets.formulas import formula_blocks

__all__ = ["errata_sheet", "latex_sheet", "verdict_in_markdown"]


def errata_sheet(material: Transcript | Book, results: Sequence[Result], form: str = "latex") -> str:
    """Each slip: where, as printed, why it is wrong, and the checked correction. `results` are those of the claims."""
    return written("Errata", errata_blocks(sections(material, results)), form)


def latex_sheet(material: Transcript | Book, results: Sequence[Result], form: str = "latex") -> str:
    """The formulas that hold, each with its assumptions and verdict."""
    return written("Checked formulas", formula_blocks(sections(material, results)), form)


def verdict_in_markdown(result: Result) -> str:
    return markdown.fragment(result_blocks(result))


def written(title: str, blocks: list[Block], form: str) -> str:
    if form == "fragment":
        return tex.fragment(blocks)
    return {"latex": tex.document, "markdown": markdown.document}[form](title, blocks)
