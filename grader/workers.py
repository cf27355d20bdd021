"""The one pool of worker processes: for a class, for `verify` and for `release`.

`concurrent.futures` gives up on every task when one worker dies, and its workers outlive a parent
that is killed. Here such a task gets one more worker, and a worker leaves when its input ends.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from grader.errors import GradeError, GraderError

# Runs once in each worker, with a temporary folder. It gives the function that does one task.
Start = Callable[[Path], AbstractContextManager[Callable[..., Any]]]
Progress = Callable[[int, int], None]  # is told how many steps are done, and of how many
_Worker = subprocess.Popen[bytes]

# Not `-m`, which would import from the current folder: it may hold a student's random.py.
_START = "import sys; sys.path[:] = sys.argv[1:]; from grader.workers import serve; serve()"
_GRACE_SECONDS = 0.5


class TaskFailed(GraderError):
    """The worker died, or broke in a way that a new one might not."""


def usable_cores() -> list[int]:
    """Return the numbers of the cores that this process may run on."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def wait_for(futures: Collection[Future[Any]], progress: Progress | None) -> None:
    """Wait until all the tasks are done or one has raised, and tell `progress` of each."""
    for done, future in enumerate(as_completed(futures), 1):
        if future.exception():
            return
        if progress:
            progress(done, len(futures))


def without_setup(function: Callable[..., Any]) -> Start:
    """Return a `Start` for tasks that share nothing: each is just a call of `function`."""
    return partial(_no_setup, function)


@contextmanager
def _no_setup(function: Callable[..., Any], folder: Path) -> Iterator[Callable[..., Any]]:
    yield function


class WorkerPool:
    """A pool that starts a worker whenever a task finds none idle. Any thread may use it.

    `submit` keeps `size` workers busy. If that is one for each core, each keeps to a core of its
    own: a worker and its sandbox take turns, and waking another core for each turn is slow.
    """

    def __init__(self, start: Start, size: int = 1) -> None:
        self._start, self._threads = start, ThreadPoolExecutor(size)
        cores = usable_cores()
        self._cores = cores if sys.platform == "linux" and len(cores) <= size else []
        self._core_of: dict[_Worker, int | None] = {}  # every worker so far, and its core
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, *args: Any) -> Future[Any]:
        """Queue a task, and return the future of its result."""
        return self._threads.submit(self.do, *args)

    def do(self, *args: Any) -> Any:
        """Do a task in a worker, and return its result or raise its GradeError.

        If the worker dies or breaks, a new one tries once more.
        """
        with suppress(TaskFailed):
            return self._try(self._take(), args)
        # A worker can die through no fault of the task at hand, and so can the idle ones.
        return self._try(self._new_worker(), args)

    def rest(self, keep: int) -> None:
        """End all but `keep` of the idle workers. Later tasks start new ones."""
        with suppress(IndexError):
            while len(self._idle) > keep:
                _end(self._idle.pop(0))

    def close(self) -> None:
        """Drop the tasks that are waiting, and end every worker."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for worker in self._core_of:
            _hang_up(worker)
        for worker in self._core_of:
            _end(worker)

    def _try(self, worker: _Worker, args: tuple[Any, ...]) -> Any:
        result, error = _ask(worker, args)
        if not isinstance(error, TaskFailed):  # after which the worker leaves
            self._idle.append(worker)
        if error:
            raise error
        return result

    def _take(self) -> _Worker:
        with suppress(IndexError):
            return self._idle.pop()
        return self._new_worker()

    def _new_worker(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise GraderError("The run was stopped.")
            worker = subprocess.Popen(
                [sys.executable, "-c", _START, *filter(None, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for us
            )
            self._core_of[worker] = self._give_core(worker)
        _, error = _ask(worker, self._start)
        if error:
            raise error
        return worker

    def _give_core(self, worker: _Worker) -> int | None:
        if not self._cores:
            return None
        taken = [core for other, core in self._core_of.items() if other.poll() is None]
        core = min(self._cores, key=taken.count)
        with suppress(OSError):
            os.sched_setaffinity(worker.pid, [core])
        return core


def _ask(worker: _Worker, request: object) -> tuple[Any, GradeError | None]:
    """Send a worker a request, and return its result and its error."""
    assert worker.stdin and worker.stdout
    try:
        worker.stdin.write(pickle.dumps(request))
        worker.stdin.flush()
        result, error = pickle.load(worker.stdout)  # no student's or author's code runs there
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        return None, TaskFailed(f"A worker process died (exit code {_end(worker)}).")
    return result, error


def _hang_up(worker: _Worker) -> None:
    assert worker.stdin
    with suppress(OSError):
        worker.stdin.close()


def _end(worker: _Worker) -> int:
    """End a worker, and return its exit code. Killing comes last, as it has a folder to remove."""
    assert worker.stdout
    _hang_up(worker)
    with suppress(subprocess.TimeoutExpired):
        worker.wait(5)
    worker.kill()
    worker.stdout.close()
    return worker.wait()


def serve() -> None:
    """Run as a worker: answer the requests on standard input until it ends."""
    requests: SimpleQueue[Any] = SimpleQueue()
    source, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):  # a stray print must not get into the conversation
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    with tempfile.TemporaryDirectory() as folder, suppress(BrokenPipeError), answers:

        def listen() -> None:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    requests.put(pickle.load(source))
            requests.put(None)
            time.sleep(_GRACE_SECONDS)  # enough to leave in good order, unless a check is running
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

        threading.Thread(target=listen, daemon=True).start()
        for answer in _answers(iter(requests.get, None), Path(folder)):
            answers.write(pickle.dumps(answer))
            answers.flush()


def _answers(requests: Iterator[Any], folder: Path) -> Iterator[tuple[Any, GradeError | None]]:
    """Yield the answer to each request. The first is the `Start`, and the rest are tasks."""
    with ExitStack() as stack:
        if (start := next(requests, None)) is None:
            return
        do_task, error = _outcome_of(lambda: stack.enter_context(start(folder)))
        yield None, error
        for args in () if error else requests:
            result, error = _outcome_of(partial(do_task, *args))
            yield result, error
            if isinstance(error, TaskFailed):
                return


def _outcome_of(work: Callable[[], Any]) -> tuple[Any, GradeError | None]:
    try:
        return work(), None
    except GradeError as error:
        return None, error
    except Exception as error:
        return None, TaskFailed(f"{type(error).__name__}: {error}")
