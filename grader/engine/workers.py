"""Worker processes, each with a warm grader on its main thread, shared among threads."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from grader.classroom.messages import Graded, Job, Setup, Task
from grader.errors import GradeError, GraderError

# Not `-m`, which would import from the current folder: it may hold a student's random.py.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from grader.classroom.worker import serve; serve()"
)
_Worker = tuple[subprocess.Popen[bytes], Setup]


@dataclass(frozen=True)
class Pool:
    """Somewhere to grade: this machine or a cluster."""

    size: int
    setup: Setup
    submit: Callable[[Task], Future[Graded]]


@contextmanager
def local_pool(job: Job, size: int) -> Iterator[Pool]:
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    crew = WorkerPool(job, cores if len(cores) <= size else [])
    threads = ThreadPoolExecutor(size)
    try:
        starting = [threads.submit(crew.setup) for _ in range(size)]
        yield Pool(size, starting[0].result(), lambda task: threads.submit(crew.grade, task))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        crew.close()


class WorkerDied(GraderError):
    pass


class WorkerPool:
    """Starts a worker whenever a thread finds none idle."""

    def __init__(self, job: Job, cores: Sequence[int] = ()) -> None:
        self._job, self._cores = job, cores
        self._homes: dict[subprocess.Popen[bytes], int] = {}
        self._idle: list[_Worker] = []
        self._started: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False

    def setup(self) -> Setup:
        worker = self._take()
        self._idle.append(worker)
        return worker[1]

    def grade(self, task: Task) -> Graded:
        graded = self._try(task, self._take)
        # A worker can die through no fault of the task at hand, and so can the idle ones.
        return self._try(task, self._start) if graded.status == "grader_error" else graded

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._started:
            _hang_up(process)
        for process in self._started:
            _end(process)

    def _try(self, task: Task, find: Callable[[], _Worker]) -> Graded:
        try:
            worker = find()
            graded: Graded = _ask(worker[0], task)
        except WorkerDied as error:
            return Graded(error.status, str(error))
        if graded.status != "grader_error":  # after which the worker leaves
            self._idle.append(worker)
        return graded

    def _take(self) -> _Worker:
        with suppress(IndexError):
            return self._idle.pop()
        return self._start()

    def _start(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise GraderError("The run was stopped.")
            process = subprocess.Popen(
                [sys.executable, "-c", _START, *filter(None, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for us; a worker leaves when its input ends
            )
            self._started.append(process)
            if self._cores:
                self._settle(process)
        return process, _ask(process, self._job)

    def _settle(self, process: subprocess.Popen[bytes]) -> None:
        """A worker and its sandbox take turns, and waking another core for each turn is slow."""
        taken = [core for other, core in self._homes.items() if other.poll() is None]
        self._homes[process] = min(self._cores, key=taken.count)
        with suppress(OSError):
            os.sched_setaffinity(process.pid, [self._homes[process]])


def _ask(process: subprocess.Popen[bytes], request: Job | Task) -> Any:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps(request))
        process.stdin.flush()
        answer = pickle.load(process.stdout)  # from our own code: students' runs a level further
    except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
        raise WorkerDied(f"A worker process died (exit code {_end(process)}).") from error
    if isinstance(answer, GradeError):
        raise answer
    return answer


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def _end(process: subprocess.Popen[bytes]) -> int:
    """Killing comes last, for a worker has its copy of the course to remove."""
    assert process.stdout
    _hang_up(process)
    with suppress(subprocess.TimeoutExpired):
        process.wait(5)
    process.kill()
    process.stdout.close()
    return process.wait()
