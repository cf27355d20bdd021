"""Grading on a Dask cluster, each of whose workers gets a pool of ours.

The course is sent along, so no disk has to be shared.
"""

import copyreg
import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, SchedulerPlugin, WorkerPlugin, get_worker

from grader.classroom.grading.messages import WorkerConfig, Workers
from grader.classroom.grading.worker import start_worker
from grader.errors import GraderError, UsageError
from grader.exercise import Exercise, layout
from grader.workers import WorkerPool

PATIENCE = 20  # seconds, for the scheduler to answer and for its first worker

# Linux can't load a WindowsPath, nor Windows a PosixPath. So a path travels as its text.
copyreg.pickle(type(Path()), lambda path: (Path, (path.as_posix(),)))


class PoolPlugin(WorkerPlugin):
    """A plugin that gives a Dask worker a pool, with a process for each of its threads."""

    def __init__(self, config: WorkerConfig) -> None:
        self.config = config

    def setup(self, worker: Any) -> None:
        self.pool = WorkerPool(partial(start_worker, self.config))

    def teardown(self, worker: Any) -> None:
        self.pool.close()


class CleanupPlugin(SchedulerPlugin):
    """A plugin that ends the pools when the client goes, as a killed client can't do it."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
            scheduler.remove_plugin(self.name)


@contextmanager
def cluster_workers(config: WorkerConfig, exercise: Exercise, address: str) -> Iterator[Workers]:
    """Connect to the scheduler at `address`, and yield its workers, ready to grade."""
    # A worker may have the original course on its disk too.
    config = replace(
        config, course=_course(exercise), secrets=[*config.secrets, *layout.secrets(exercise)]
    )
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
            client.register_plugin(PoolPlugin(config), name=name)
        except Exception as error:  # whatever the far side raised
            raise GraderError(
                f"The cluster at {address} can't grade: {error}\n"
                "It needs workers, and this version of grade on them and on the scheduler."
            ) from error
        executor = client.get_executor(pure=False)
        yield Workers(
            sum(client.nthreads().values()),
            executor.submit(_do, name, None).result(),
            partial(executor.submit, _do, name),
            partial(executor.submit, _do, name),
        )


def _course(exercise: Exercise) -> dict[str, bytes]:
    """Read the exercise's files, to send them to the workers.

    Dot files go too: a check may read them, and a students' copy needs them.
    """
    folders = exercise.folder, exercise.hidden_folder, exercise.solutions_folder
    dotted = [path for folder in folders for path in folder.glob(".*")]
    paths = [path for path in (*layout.exercise_files(exercise), *dotted) if path.is_file()]
    return {exercise.shown(path): path.read_bytes() for path in paths}


def _do(name: str, task: object) -> Any:
    """Do a task in the pool of the Dask worker that this runs on."""
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, PoolPlugin)
    return plugin.pool.do(task)
