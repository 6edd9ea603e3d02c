import os
import signal
import sys
import time

import pytest

from derive.run import Failure, Limits, Pool

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="limits are enforced in forked workers")


def served(serve, requests, **limits):
    with Pool(serve, Limits(**limits)) as pool:
        return [answer for _, answer in sorted(pool.answers(requests))]


def spin():
    while True:
        pass


def hoard():
    return len([bytearray(1 << 28) for _ in range(8)])


def shout_and_abort():
    os.write(1, b"Unable to allocate memory")
    os.abort()


def recurse():
    return recurse()


ACCIDENTS = {
    "spins": (spin, "time limit of 0.3 s"),
    "sleeps": (lambda: time.sleep(60), "time limit of 0.3 s"),
    "is suspended": (lambda: os.kill(os.getpid(), signal.SIGSTOP), "time limit of 0.3 s"),
    "is killed": (lambda: os.kill(os.getpid(), signal.SIGKILL), "died"),
    "exits": (lambda: sys.exit(1), "died"),
    "aborts": (shout_and_abort, "out of memory"),
    "raises": (lambda: 1 // 0, "internal error, please report it (ZeroDivisionError"),
    "recurses": (recurse, "internal error, please report it (RecursionError"),
}


@needs_fork
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_costs_one_answer_and_prints_nothing(accident, capfd):
    happen, reason = ACCIDENTS[accident]
    first, lost, *rest = served(lambda n: happen() if n == 1 else n * n, range(5), seconds=0.3)
    assert isinstance(lost, Failure)
    assert reason in lost.reason
    assert [first, *rest] == [0, 4, 9, 16]
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_memory_is_capped():
    assert served(lambda n: hoard() if n else "fine", [1, 0]) == [
        Failure("the check ran out of memory (limit: 1 GB)"),
        "fine",
    ]


@needs_fork
def test_a_run_that_lasts_uses_every_worker_and_leaves_none():
    def serve(_):
        time.sleep(0.1)
        return os.getpid()

    workers = set(served(serve, range(8), jobs=3))
    assert len(workers) == 3
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


@needs_fork
def test_a_worker_is_replaced_before_it_grows_large(monkeypatch):
    monkeypatch.setattr("derive.run.pool.REQUESTS_PER_WORKER", 2)
    assert len(set(served(lambda _: os.getpid(), range(5), jobs=1))) == 3


@needs_fork
def test_one_job_means_one_worker():
    assert len(set(served(lambda _: time.sleep(0.05) or os.getpid(), range(4), jobs=1))) == 1


def test_requests_and_answers_may_exceed_a_pipe():
    assert served(str.upper, ["a" * 500_000, "b"]) == ["A" * 500_000, "B"]


def test_without_fork_answers_still_come_and_errors_cost_one(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    lost, answer = served(lambda n: 6 // n, [0, 2])
    assert "ZeroDivisionError" in lost.reason
    assert answer == 3
