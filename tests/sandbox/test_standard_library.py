"""The standard library works in a check as in plain Python, or says why it doesn't."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.marks import slow

from grader.errors import NotRun
from grader.sandbox.children import Children
from grader.sandbox.kernel import landlock
from grader.sandbox.launchers.native.children import ForkLauncher, SubprocessLauncher
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode

pytestmark = pytest.mark.skipif(not landlock.abi(), reason="needs Linux with Landlock")
SUBMISSION = Path(__file__).with_name("everyday.py")
LINES = SUBMISSION.with_suffix(".txt").read_text().splitlines()
ROWS = [line for line in LINES if line and not line.startswith("#")]


def confined(rows, kind=ForkLauncher):
    """Each row's outcome, and what was printed."""
    program = StudentCode("everyday", {"everyday.py": SUBMISSION.read_bytes()}, seconds=60)
    with (
        closing(kind(choose_policy([]))) as launcher,
        Session(Children(launcher, program), program, proxies=True) as session,
    ):
        return session.look_up("outcomes")(rows), session.take_printed()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    subprocess.run(
        [sys.executable, SUBMISSION, json.dumps(ROWS)],
        cwd=folder,
        env={"PATH": os.defpath, "USER": "ada", "HOME": str(folder), "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,  # or getpass would ask at the terminal
        umask=0o022,
        check=True,
    )
    return json.loads((folder / "outcomes.json").read_text())


def test_every_row_works_in_plain_python(plain):
    assert {row: value for row, value in plain.items() if value.startswith("raised")} == {}


@pytest.mark.parametrize(
    "kind, abi", [(ForkLauncher, 99), slow(ForkLauncher, 1), slow(SubprocessLauncher, 99)]
)
def test_every_row_gives_the_same_in_a_check(plain, kind, abi, monkeypatch):
    monkeypatch.setenv("GRADE_LANDLOCK_ABI", str(abi))
    outcomes, _ = confined(ROWS, kind)
    assert outcomes == plain


def test_what_is_refused_says_so(tmp_path):
    (tmp_path / "file").touch()
    outside = f"outside = Path({str(tmp_path)!r}); "
    listener = socket.create_server(("127.0.0.1", 0))
    address = listener.getsockname()
    refused = {
        "start processes": [
            "os.fork() or os._exit(0)",
            "subprocess.run([sys.executable, '-V'])",
            "os.popen('true')",
            "os.execv(sys.executable, ['python', '-V'])",
            "multiprocessing.Pool(2)",
            "multiprocessing.get_context('spawn').Pool(2)",
            "multiprocessing.Process().start()",
            "multiprocessing.Manager()",
            "import concurrent.futures as c; c.ProcessPoolExecutor(2).submit(abs, 1)",
            "asyncio.run(asyncio.create_subprocess_shell('true'))",
        ],
        "use the network": ["socket.socket()", f"socket.create_connection({address})"],
        "make links or special files": ["Path('c').symlink_to('a')", "os.link('a', 'c')"],
        "use extended attributes": ["os.setxattr('a', 'user.x', b'')"],
        "use files outside their own folder": [
            outside + "open(outside / 'file')",
            outside + "(outside / 'new').write_text('')",
            outside + "(outside / 'file').touch()",
            outside + "(outside / 'file').unlink()",
            outside + "os.listdir(outside)",
            outside + "os.makedirs(outside / 'new')",
            outside + "os.truncate(outside / 'file', 0)",
            outside + "os.chmod(outside / 'file', 0)",
            outside + "shutil.move('a', outside)",
        ],
    }
    with listener:
        outcomes, _ = confined([row for rows in refused.values() for row in rows])
    for reason, rows in refused.items():
        for row in rows:
            assert outcomes[row].startswith("raised PermissionError"), row
            assert f"Checks can't {reason}" in outcomes[row], row


def test_the_differences_that_remain():
    expected = {
        "os.getlogin(), getpass.getuser(), Path('a').owner()": "('student', 'student', 'student')",
        "os.chmod('a', 0o600); oct(os.stat('a').st_mode)": "'0o100644'",
        "os.utime('a', (1, 1)); os.path.getmtime('a') > 1": "True",
        "os.system('clear') != 0": "True",
        "socket.getaddrinfo('name', 1, flags=socket.AI_NUMERICHOST)": (
            "raised gaierror: [Errno -2] Checks can't use the network"
        ),
    }
    assert confined(list(expected)) == (expected, "Checks can't start processes: 'clear'\n")


@pytest.mark.parametrize(
    "line",
    [
        "sys.stdout.reconfigure(encoding='utf-8', line_buffering=False)",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8')",
        "sys.stdout = open(sys.stdout.fileno(), 'w')",
        "sys.stdout = open('/dev/stdout', 'w')",
        "sys.stdout = sys.__stdout__",
    ],
)
def test_prints_arrive_however_often_a_file_that_replaces_its_stream_is_loaded(line, capsys):
    source = f"import io, sys\n{line}\ndef greet(): print('é', end='')"
    program = StudentCode("greeter", {"greeter.py": source.encode()}, provided=b"size = 0")
    with (
        closing(ForkLauncher(choose_policy([]))) as launcher,
        Session(Children(launcher, program), program, proxies=True, echo=True) as session,
    ):
        for size in range(3):
            session.reload({"size": size})
            session.look_up("greet")()
    assert capsys.readouterr().out == "ééé"


def test_a_report_names_the_refusal(course):
    report = course.grade("import subprocess\ndef total(xs): subprocess.run('true')")
    assert report.checks[0].message == (
        "Your code raised PermissionError: [Errno 1] Checks can't start processes"
    )


@pytest.mark.parametrize(
    "source",
    [
        "def total(xs):\n    with Pool(2) as pool: return sum(pool.map(int, xs))",
        "def total(xs): return ProcessPoolExecutor(2).submit(sum, xs).result()",
        "POOL = Pool(2)\ndef total(xs): return POOL.apply(sum, [xs])",
        "def total(xs): return Value('q', sum(xs)).value",
    ],
)
def test_right_work_that_needs_processes_gets_no_score_in_place_of_a_zero(course, source):
    imports = "from multiprocessing import *\nfrom concurrent.futures import *\n"
    with pytest.raises(NotRun, match="can't start processes"):
        course.grade(imports + source)
