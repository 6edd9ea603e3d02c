"""What only a real process shows: signals, terminals, pipes, watching, and what it imports."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from sample_notes import FALSE, SQUARE, TRUE, notes

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

DERIVE = [sys.executable, "-m", "derive"]
WITH_ENDLESS_CHECKS = """
import os, sys, time, derive.decide
from derive.cli import main

def endless(*_):
    os.write(started, b"started")
    time.sleep(600)

started, derive.decide.decide = os.dup(1), endless
sys.exit(main())
"""


@contextmanager
def running(command, folder, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupt_leaves_no_process_and_no_output(tmp_path, send, number):
    (tmp_path / "notes.tex").write_text(notes(TRUE, FALSE))
    command = [sys.executable, "-c", WITH_ENDLESS_CHECKS, "check", "notes.tex", "-o", "report.txt"]
    with running(command, tmp_path) as process:
        assert process.stdout.read(7) == b"started"
        send(process.pid, number)
        assert process.communicate(timeout=30)[1] == b""
        assert process.returncode == 128 + number
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    assert os.listdir(tmp_path) == ["notes.tex"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_refused(tmp_path, monkeypatch, no_color, coloured):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    screen, terminal = os.openpty()
    with running([*DERIVE, "check", "-e", "1 + 1 = 2"], tmp_path, stdout=terminal) as process:
        assert process.wait(60) == 0
    os.close(terminal)
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    os.close(screen)


def test_a_long_run_shows_progress_on_a_terminal(tmp_path):
    import termios

    (tmp_path / "notes.tex").write_text(notes(*[TRUE] * 30))
    program = (
        "import time, derive.decide as d; from derive.cli import main; decide = d.decide\n"
        "d.decide = lambda *call: time.sleep(0.02) or decide(*call); main()"
    )
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with running([sys.executable, "-c", program, "check", "notes.tex", "-j1"], tmp_path, stderr=terminal) as process:
        assert process.stdout.read().startswith(b"30 claims: 30 proved")
    os.close(terminal)
    assert b"/30 [" in os.read(screen, 4096)
    os.close(screen)


def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    with running([*DERIVE, "check", "-e", "1 + 1 = 2"], tmp_path) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 141


def test_an_easy_formula_loads_no_large_library(tmp_path):
    # Without fork the check runs in the process whose imports are listed.
    program = "import os, sys; del os.fork; from derive.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", program, "check", "-e", TRUE, "--let", SQUARE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "1 proved" in done.stdout
    assert not {"sympy", "numpy", "mpmath", "z3", "jinja2", "markdown_it", "tqdm"} & set(done.stderr.split())


def test_watching_follows_includes_and_new_files_and_outlives_an_error(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    (folder / "notes.tex").write_text("\\input{../macros}\n" + notes(TRUE, r"A + A = \two A"))
    (tmp_path / "macros.tex").write_text(r"\newcommand{\two}{2}")
    with running([*DERIVE, "check", "course", "--watch"], tmp_path, stderr=subprocess.STDOUT, text=True) as process:

        def next_report():
            lines = iter(process.stdout.readline, "Watching for changes; Ctrl-C stops.\n")
            return "".join(line or pytest.fail("it stopped") for line in lines)

        assert "2 claims: 2 proved" in next_report()
        (tmp_path / "macros.tex").write_text(r"\newcommand{\two}{3}")
        report = next_report()
        assert "1 proved, 1 refuted" in report
        assert "Checked 1 of 2 anew" in report
        (folder / "more.tex").write_text("% derive: let x is purple\n")
        assert "derive: error: course/more.tex:1" in next_report()
        (folder / "more.tex").unlink()
        assert "Checked 0 of 2 anew" in next_report()
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
