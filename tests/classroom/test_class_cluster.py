"""A real Dask scheduler and two workers, all on loopback."""

import json
import pickle
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support.serving import SMALL_ONLY, serving_apart

from grader.classroom.grading.grade import ClassOptions, grade_class
from grader.classroom.grading.messages import WorkerConfig
from grader.course import load_exercise
from grader.errors import GraderError, UsageError

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(room):
    """The scheduler's address, and the workers."""
    processes, contact = [], room.root / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*arguments):
        home = room.root / f"machine{len(processes)}"
        home.mkdir()
        environment = room.environment | {"GRADE_CACHE": str(home / "cache"), "TMPDIR": str(home)}
        command = [Path(sys.executable).with_name("dask"), *arguments, *local]
        processes.append(
            subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)
        )

    try:
        start("scheduler", "--port", "0", "--scheduler-file", contact)
        room.wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, [psutil.Process(process.pid) for process in processes[1:]]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_outlives_its_client_and_a_worker(room, cluster):
    address, workers = cluster
    sources = {f"s{n}": f"{room.FIRST_ONLY if n % 2 else room.RIGHT}# {n}" for n in range(12)}
    thief = f"exec(open({str(room.root / 'course/solutions/total/reference.py')!r}).read())"
    room.hand_in(**sources, s5_held=room.HELD, thief=thief)

    room.gate.mkdir()
    client = room.start("--cluster", address)
    room.held_worker()
    pools = [child for worker in workers for child in worker.children(recursive=True)]
    client.kill()
    client.communicate()
    room.wait_for_the_end_of(pools)
    room.wait_for(lambda: not list(room.root.glob("machine*/*/hidden_tests")))

    client = room.start("--cluster", address)
    victim = room.held_worker().parent()
    assert victim in workers
    assert list(room.root.glob("machine*/*/hidden_tests/total/cases.yaml"))  # its own copy
    orphans = victim.children(recursive=True)
    victim.kill()
    room.wait_for_the_end_of(orphans)
    shutil.rmtree(room.gate)
    said, _ = client.communicate(timeout=120)
    assert client.returncode == 0, said
    expected = {f"s{n}": "2" if n % 2 else "4" for n in range(12)}
    assert room.grades() == expected | {"s5_held": "4", "thief": "0"}


def test_no_cluster_at_the_address(room, monkeypatch):
    monkeypatch.setattr("grader.classroom.grading.cluster.PATIENCE", 0.2)
    room.hand_in(ada=room.RIGHT)

    def grade(address):
        options = ClassOptions(room.root / "class", room.out, cluster=address)
        grade_class(load_exercise(room.exercise), options)

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(GraderError, match="No Dask scheduler answers"):
            grade(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(UsageError, match="is not an address"):
        grade("tcp://127.0.0.1:port")
    monkeypatch.setitem(sys.modules, "grader.classroom.grading.cluster", None)
    with pytest.raises(UsageError, match="`cluster` extra"):
        grade("tcp://127.0.0.1:port")


def test_a_job_can_be_loaded_on_another_system():
    from grader.classroom.grading.cluster import PoolPlugin

    job = WorkerConfig(Path("course/exercises/total"), [Path("results")])
    sent = pickle.dumps(PoolPlugin(job))
    assert b"PosixPath" not in sent and b"WindowsPath" not in sent
    assert pickle.loads(sent).config == job


@pytest.mark.slow
def test_the_server_grades_on_the_cluster(room, cluster):
    address, workers = cluster
    with serving_apart(room, "--cluster", address, terms="hidden: score") as served:
        assert served.submit("ada", room.RIGHT).code == 0
        assert "Score 3/4" in served.submit("bob", SMALL_ONLY).out
        assert any(worker.children() for worker in workers)
        assert served.grades() == {"ada": "4", "bob": "3", "cy": "", "dee": ""}
