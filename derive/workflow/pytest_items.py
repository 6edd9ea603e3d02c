"""Collects documents and proof scripts, as one test for each claim."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from derive.api.loading import load_scripts
from derive.document.files import SUFFIXES
from derive.model.claims import Claim
from derive.model.source import InputError
from derive.report import Report, Status
from derive.report.details import headline
from derive.report.escape import leading, printable
from derive.report.text import Writer
from derive.workflow.checking import read, report_on, script_settings
from derive.workflow.settings import find_settings

IMPORTS_THE_API = re.compile(rb"^(from derive import|import derive\s)", re.MULTILINE)


def is_script(path: Path, config: pytest.Config) -> bool:
    """Collecting runs a script, so other Python files must be left alone."""
    others = ("conftest.py", "_*.py", *config.getini("python_files"))
    return path.suffix == ".py" and not any(map(path.match, others)) and bool(IMPORTS_THE_API.search(path.read_bytes()))


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, list[Any], list[Any]]:
    collectors = yield
    if is_script(file_path, parent.config):
        return [ClaimFile.from_parent(parent, path=file_path)]
    if file_path.suffix.lower() in SUFFIXES:
        return [*collectors, ClaimFile.from_parent(parent, path=file_path)]
    return collectors


def label(claim: Claim) -> str:
    place = claim.place
    return printable(claim.id) or (f"line{place.line}" if place.cell is None else f"cell{place.cell}-line{place.line}")


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        try:
            self.load()
        except InputError as error:
            raise self.CollectError(leading(str(error))) from None
        seen: Counter[str] = Counter()
        for index, claim in enumerate(self.transcript.claims):
            if self.path.suffix != ".py" and Path(claim.place.file) != self.path:
                continue  # an included file is collected by itself
            seen[name := label(claim)] += 1
            yield ClaimItem.from_parent(self, name=name if seen[name] == 1 else f"{name}-{seen[name]}", index=index)

    def load(self) -> None:
        self.settings = find_settings(self.path.parent)
        self.errata: list[bool] = []
        if self.path.suffix == ".py":
            book = load_scripts([self.path])
            self.settings, self.transcript, self.errata = script_settings(self.settings), book.transcript, book.errata
        else:
            self.transcript = read([self.path], self.settings)

    @cached_property
    def report(self) -> Report:
        return report_on(self.transcript, self.settings, errata=self.errata)


class ClaimItem(pytest.Item):
    parent: ClaimFile

    def __init__(self, *, index: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.index = index
        # Other plugins expect of every test what a test function has.
        self.funcargs: dict[str, object] = {}

    def runtest(self) -> None:
        finding = self.parent.report.findings[self.index]
        if finding.known:
            pytest.xfail(headline(finding))
        if finding.status is Status.UNDECIDED and self.parent.settings.allow_undecided:
            pytest.skip(headline(finding))
        if finding.status:
            pytest.fail("\n".join(Writer(colour=False).slip([finding])), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.parent.transcript.claims[self.index].place.line - 1, self.name
