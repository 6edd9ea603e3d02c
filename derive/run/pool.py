"""Forked workers that inherit their work, so that a request which hangs, dies or fills memory costs only itself.

The standard pools do not fit: claims do not pickle, one lost worker breaks a whole executor, and importing
`multiprocessing` takes longer than checking a small document.
"""

import gc
import os
import pickle
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple, NoReturn, Self
lazy import resource

MEMORY_BYTES = 1 << 30
# A second worker repeats the first one's imports and caches, which only pays off in a run that lasts.
SOLO_SECONDS = 0.05
# Time limits count processor time, so a busy machine changes no verdict; the wall clock catches a sleeping worker.
WALL_CLOCK_FACTOR = 4
# A worker keeps a copy of every inherited page that it touches, so it is replaced after this many requests.
REQUESTS_PER_WORKER = 1000
OUT_OF_MEMORY = "the check ran out of memory (limit: 1 GB)"


class Limits(NamedTuple):
    seconds: float = 20
    jobs: int = 0  # 0 is one worker for each core


class Failure(NamedTuple):
    """Stands in for the answer to a request that could not be served."""

    reason: str


def shows_tracebacks() -> bool:
    return bool(os.environ.get("DERIVE_TRACEBACK"))


def internal_error(error: Exception) -> str:
    if shows_tracebacks():
        sys.excepthook(type(error), error, error.__traceback__)
    return f"internal error, please report it ({type(error).__name__}: {str(error)[:200]})"


def guarded[Request, Answer](serve: Callable[[Request], Answer], request: Request) -> Answer | Failure:
    try:
        return serve(request)
    except MemoryError:
        return Failure(OUT_OF_MEMORY)
    except Exception as error:
        return Failure(internal_error(error))


def confine() -> None:
    """Cap this process's memory, and keep what libraries print as they abort out of the report."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGPROF):
        signal.signal(number, signal.SIG_DFL)
    if faulthandler := sys.modules.get("faulthandler"):
        faulthandler.disable()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1,) if shows_tracebacks() else (1, 2):
        os.dup2(nowhere, stream)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread would reserve its own share of the cap
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Only Linux enforces the cap. A lower limit that is already in force stays.
    with suppress(OSError), open("/proc/self/statm") as sizes:
        inherited = int(sizes.read().split()[5]) * resource.getpagesize()
        cap = max(MEMORY_BYTES, inherited + MEMORY_BYTES // 2)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > cap:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))


class Worker:
    """One process, with a pipe each way. It serves one request at a time."""

    requests: BinaryIO
    answers: BinaryIO

    def __init__(self, serve: Callable[[Any], Any], seconds: float, others: Sequence[Worker]) -> None:
        self.seconds = seconds
        self.index = self.asked = 0
        self.deadline = 0.0
        request_reader, request_writer = os.pipe()
        answer_reader, answer_writer = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            # With the parent's ends closed here, every worker sees the end of its pipe when the parent dies.
            inherited = [pipe.fileno() for other in others for pipe in (other.requests, other.answers)]
            self.work(serve, request_reader, answer_writer, [request_writer, answer_reader, *inherited])
        os.close(request_reader)
        os.close(answer_writer)
        self.requests = os.fdopen(request_writer, "wb")
        self.answers = os.fdopen(answer_reader, "rb")

    def work(self, serve: Callable[[Any], Any], reader: int, writer: int, unused: Sequence[int]) -> NoReturn:
        try:
            for descriptor in unused:
                os.close(descriptor)
            gc.freeze()  # collections would otherwise walk, and so copy, all that was inherited
            confine()
            with open(reader, "rb") as requests, open(writer, "wb") as answers:
                while True:
                    request = pickle.load(requests)
                    signal.setitimer(signal.ITIMER_PROF, self.seconds)
                    answers.write(pickle.dumps(guarded(serve, request)))
                    answers.flush()
        finally:
            os._exit(0)

    def ask(self, index: int, request: object) -> None:
        self.index, self.asked = index, self.asked + 1
        self.deadline = time.monotonic() + WALL_CLOCK_FACTOR * self.seconds
        with suppress(BrokenPipeError):  # its death shows when the answer is read
            self.requests.write(pickle.dumps(request))
            self.requests.flush()

    def stop(self) -> int:
        """End the process, and return its exit code."""
        os.kill(self.pid, signal.SIGKILL)
        with suppress(BrokenPipeError):
            self.requests.close()
        self.answers.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


class Pool[Request, Answer]:
    """Serves requests with a function that need not pickle, although requests and answers must."""

    def __init__(self, serve: Callable[[Request], Answer], limits: Limits) -> None:
        self.serve = serve
        self.seconds = limits.seconds
        self.jobs = limits.jobs or os.process_cpu_count() or 1
        self.workers: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self.workers:
            self.workers.pop().stop()

    def answers(self, requests: Sequence[Request]) -> Iterator[tuple[int, Answer | Failure]]:
        """Each request's index with its answer, as they come. Where there is no fork, no limit is enforced."""
        if not hasattr(os, "fork"):
            yield from ((index, guarded(self.serve, request)) for index, request in enumerate(requests))
            return
        waiting = list(enumerate(requests))[::-1]
        busy: list[Worker] = []
        solo_until = time.monotonic() + SOLO_SECONDS
        while waiting or busy:
            solo = time.monotonic() < solo_until
            while waiting and (worker := self.idle_worker(busy, 1 if solo else self.jobs)):
                worker.ask(*waiting.pop())
                busy.append(worker)
            wake = solo_until if solo else min(worker.deadline for worker in busy)
            pipes = select.poll()
            for worker in busy:
                pipes.register(worker.answers, select.POLLIN)
            ready = dict(pipes.poll(1000 * max(0, wake - time.monotonic())))
            for worker in busy[:]:
                answered = worker.answers.fileno() in ready
                if answered or time.monotonic() > worker.deadline:
                    busy.remove(worker)
                    yield worker.index, self.receive(worker) if answered else self.discard(worker, overdue=True)

    def idle_worker(self, busy: Sequence[Worker], allowed: int) -> Worker | None:
        if len(busy) == len(self.workers) < allowed:
            self.workers.append(Worker(self.serve, self.seconds, self.workers))
        return next((worker for worker in self.workers if worker not in busy), None)

    def receive(self, worker: Worker) -> Answer | Failure:
        try:
            answer: Answer | Failure = pickle.load(worker.answers)
        except EOFError, pickle.UnpicklingError:
            return self.discard(worker, overdue=False)
        # After a failure its caches may be full, or half updated.
        if isinstance(answer, Failure) or worker.asked == REQUESTS_PER_WORKER:
            self.discard(worker, overdue=False)
        return answer

    def discard(self, worker: Worker, overdue: bool) -> Failure:
        self.workers.remove(worker)
        code = worker.stop()
        if overdue or code == -signal.SIGPROF:
            return Failure(f"the check was stopped at its time limit of {self.seconds:g} s")
        if code == -signal.SIGABRT:  # how FLINT and GMP end when an allocation fails
            return Failure("the check aborted, most likely out of memory (limit: 1 GB)")
        return Failure("the process that ran the check died")
