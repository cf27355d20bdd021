"""The same crew on each worker of a Dask cluster. The course travels with it: no disk is shared."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from distributed import Client, SchedulerPlugin, WorkerPlugin, get_worker

from grader.classroom.messages import Graded, Job, Setup, Task
from grader.course import Exercise
from grader.engine.grader import course_secrets
from grader.engine.workers import Pool, WorkerPool
from grader.errors import GraderError, UsageError

PATIENCE = 20  # seconds, for the scheduler to answer and for its first worker


class _Crews(WorkerPlugin):
    """Dask runs tasks on threads, where a grader can't, so each thread talks to a process."""

    def __init__(self, job: Job) -> None:
        self.job = job

    def setup(self, worker: Any) -> None:
        self.crew = WorkerPool(self.job)

    def teardown(self, worker: Any) -> None:
        self.crew.close()


class CleanupPlugin(SchedulerPlugin):
    """Ends the crews when the client goes, since a client that is killed can't do it."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
            scheduler.remove_plugin(self.name)


@contextmanager
def cluster_pool(job: Job, exercise: Exercise, address: str) -> Iterator[Pool]:
    # A worker may have the original course on its disk too.
    job = replace(job, course=_course(exercise), secrets=[*job.secrets, *course_secrets(exercise)])
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we name its failures
    name = f"grade-{uuid.uuid4().hex}"
    try:
        client: Any = Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise UsageError(f"{address} is not an address like tcp://HOST:8786 ({error}).") from error
    except OSError as error:
        raise GraderError(f"No Dask scheduler answers at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
            client.register_plugin(CleanupPlugin(name, client.id), name=name)
            client.register_plugin(_Crews(job), name=name)
        except Exception as error:  # whatever the far side raised
            raise GraderError(
                f"The cluster at {address} can't grade: {error}\n"
                "It needs workers, and this version of grade on them and on the scheduler."
            ) from error
        executor = client.get_executor(pure=False)
        yield Pool(
            sum(client.nthreads().values()),
            executor.submit(_setup, name).result(),
            lambda task: executor.submit(_grade, name, task),
        )


def _course(exercise: Exercise) -> dict[str, bytes]:
    folders = (exercise.folder, exercise.hidden_folder, exercise.solutions_folder)
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {
        path.relative_to(exercise.root).as_posix(): path.read_bytes()
        for path in paths
        if "__pycache__" not in path.parts
    }


def _crew(name: str) -> WorkerPool:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _Crews)
    return plugin.crew


def _setup(name: str) -> Setup:
    return _crew(name).setup()


def _grade(name: str, task: Task) -> Graded:
    return _crew(name).grade(task)
