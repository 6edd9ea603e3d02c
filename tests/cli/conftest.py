from typing import NamedTuple

import pytest

from derive.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def derive(capfd, tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        outcome = Outcome(status, *capfd.readouterr())
        assert "Traceback" not in outcome.err
        assert "internal error" not in outcome.out + outcome.err
        return outcome

    return run
