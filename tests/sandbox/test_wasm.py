"""A child in WebAssembly: its guards, its limits, and how like a native one it is."""

import json
import os
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
from try_all import targets_in, worked

from grader.errors import MachineError
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.launchers.wasm.foreign_paths import ForeignPaths
from grader.sandbox.launchers.wasm.launcher import WasmLauncher
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.values import wire

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="its targets are Linux's")

SOURCE = b"""
import os, posix, socket, sys, time

def run(code):
    names = dict(globals())
    exec(code, names)
    return names.get("result")
"""


@pytest.fixture(scope="module")
def launcher():
    with closing(WasmLauncher(choose_policy([]))) as launcher:
        yield launcher


@contextmanager
def child(launcher, **limits):
    program = StudentCode("answer", {"answer.py": SOURCE}, **limits)
    with Session(Children(launcher, program), program) as session:
        yield session


def run(launcher, code, **limits):
    with child(launcher, **limits) as session:
        return session.look_up("run")(code)


@pytest.mark.slow
@on_linux
def test_no_attempt_in_the_table_of_guards_works():
    """test_guards.py shows that each one works where nothing guards."""
    with tempfile.TemporaryDirectory() as folder, targets_in(Path(folder)) as targets:
        assert worked(WasmLauncher(choose_policy([])), targets) == []


@pytest.mark.slow
def test_only_its_own_folder_is_there(launcher, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("42")
    with child(launcher) as neighbour, child(launcher) as own:
        beside = f"../{os.path.basename(neighbour.loading.folder)}/answer.py"
        climbing = Path(os.path.relpath(secret, own.loading.folder)).as_posix()
        attempt = own.look_up("run")
        attempt("posix.open('answer.py', os.O_RDONLY)")
        for path in (str(secret), beside, climbing, "..", "/", "/python/os.py"):
            with pytest.raises(OSError):
                attempt(f"posix.open({path!r}, os.O_RDONLY)")
        with pytest.raises(OSError):
            attempt("os.rename('answer.py', '../moved.py')")


@pytest.mark.slow
def test_it_has_nothing_of_the_environment(launcher):
    names = run(launcher, "result = sorted(os.environ)")
    assert set(names) <= {"HOME", "LOGNAME", "PATH", "TEMP", "TMP", "TMPDIR", "USER", "USERPROFILE"}


@pytest.mark.slow
@pytest.mark.parametrize("call", ["symlink('../../secret', 'made')", "link('answer.py', 'made')"])
def test_it_makes_no_link_for_a_checker_to_follow(launcher, call):
    with child(launcher) as session:
        with pytest.raises(PermissionError, match="can't make links"):
            session.look_up("run")(f"os.{call}")
        with pytest.raises(Fault):
            session.look_up("run")(f"posix.{call}")
        assert os.listdir(session.folder) == ["answer.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "verdict", "words"),
    [
        ("while True: pass", "timeout", "ran for over 0.1 s"),
        ("sum(range(10**15))", "timeout", "ran for over 0.1 s"),
        ("time.sleep(99)", "timeout", "gave no answer"),
        ("bytes(100 << 20)", "memory", "over 64 MB"),
        ("os._exit(3)", "crashed", "exit code 3"),
        (
            "for n in range(20): open(str(n), 'wb').write(bytes(4 << 20))\ntime.sleep(9)",
            "crashed",
            "over 64 MB of files",
        ),
    ],
)
def test_a_limit_ends_the_child_and_the_next_one_works(launcher, code, verdict, words):
    seconds = 0.1 if verdict == "timeout" else 5
    with pytest.raises(Fault, match=words) as raised:
        run(launcher, code, seconds=seconds, memory_mb=64)
    assert raised.value.verdict == verdict
    assert run(launcher, "result = len(bytes(50 << 20))", memory_mb=64) == 50 << 20


@pytest.mark.slow
def test_a_child_finds_nothing_of_the_last_one(launcher):
    run(launcher, "sys.left = 1; open('left', 'w').close()")
    assert run(launcher, "result = hasattr(sys, 'left'), os.listdir()") == (False, ["answer.py"])


@pytest.mark.slow
def test_a_host_that_is_killed_is_the_machines_fault():
    before = set(psutil.Process().children())
    with closing(WasmLauncher(choose_policy([]))) as launcher:
        with child(launcher) as session:
            session.start()
            [host] = set(psutil.Process().children()) - before
            host.kill()
            with pytest.raises(MachineError):
                session.look_up("run")("")
        assert run(launcher, "result = 1") == 1


@pytest.mark.slow
def test_hashes_are_the_same_in_every_build(launcher):
    # 32-bit FNV with no seed: ((97 << 7) * 1000003 ^ 97 ^ 1) as a signed number.
    assert run(launcher, "result = hash('a')") == ((97 << 7) * 1000003 ^ 97 ^ 1) - 3 * 2**32


@pytest.mark.slow
def test_recursion_goes_as_deep_as_natively(launcher):
    cached = "import functools\n@functools.cache\ndef f(n): return n and 1 + f(n - 1)\n"
    plain = "def f(n): return n and 1 + f(n - 1)\nsys.setrecursionlimit(10**6)\n"
    assert run(launcher, cached + "result = f(900)") == 900
    assert run(launcher, plain + "result = f(100_000)") == 100_000


@pytest.mark.slow
def test_everyday_calls_work_or_are_known_to_be_lacking(launcher):
    """A row that raises and goes unnoticed would be a student's zero."""
    file = Path(__file__).with_name("everyday.py")
    lines = file.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    program = StudentCode("everyday", {"everyday.py": file.read_bytes()}, seconds=20)
    children, unnoticed = Children(launcher, program), []
    for row in [line for line in lines if line and not line.startswith("#")]:
        known = len(launcher.missing_features())
        with Session(children, program, proxies=True) as session:
            outcome = session.look_up("outcomes")([row])[row]
        if outcome.startswith("raised") and len(launcher.missing_features()) == known:
            unnoticed.append(row)
    assert unnoticed == ['shutil.copy2(os.__file__, "copied")']  # a module has no file there


FOLDER = r"C:\Users\Zoë Ng\Temp\grade-x\ab12"


@pytest.mark.parametrize(
    ("graders", "childs"),
    [
        (FOLDER, "/grade-scratch"),
        (FOLDER + r"\my data\a.txt", "/grade-scratch/my data/a.txt"),
        (r"a\b and c/d", r"a\b and c/d"),
    ],
)
def test_a_path_of_windows_crosses_both_ways(graders, childs):
    paths = ForeignPaths(FOLDER)
    assert paths.for_child(body(graders, "next")) == body(childs, "next")
    assert paths.for_grader(body(childs, "next")) == body(graders, "next")


def test_relative_paths_and_relayed_messages_reach_the_child_too():
    paths = ForeignPaths(FOLDER)
    assert paths.for_child(body("FilePath", r"data\a.txt")) == body("FilePath", "data/a.txt")
    graders = body(json.dumps([FOLDER + r"\a"], ensure_ascii=False))
    childs = body(json.dumps(["/grade-scratch/a"]))
    assert paths.for_child(graders) == childs
    assert paths.for_grader(childs) == childs


def body(*parts):
    return wire.pack(*parts)[wire.HEADER.size :]
