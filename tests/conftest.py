"""The fixtures and marks that every folder of tests shares."""

import os
import signal
from contextlib import closing
from textwrap import dedent

import pytest
from hypothesis import settings

from grader import grade

pytest.register_assert_rewrite("support")

from support.classroom import Classroom  # noqa: E402
from support.commands import run_here  # noqa: E402
from support.sandboxes import WarmLaunchers  # noqa: E402

settings.register_profile("quick", derandomize=True, database=None, deadline=None)
settings.load_profile("quick")

QUICK_SECONDS = 2

TOTAL = {
    "exercises/total/exercise.yaml": "title: Total\nfunction: total\n",
    "exercises/total/total.py": "def total(xs):\n    return 0\n",
    "exercises/total/cases.yaml": """
        - {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6}
        - {name: One number, input: {xs: [5]}, expect: 5}
    """,
    "hidden_tests/total/cases.yaml": "- {name: Big, input: {xs: [77001, 11002]}, expect: 88003}\n",
}


def pytest_terminal_summary(terminalreporter, config):
    """After `make test`, list the tests that may deserve the `slow` mark."""
    if config.option.markexpr != "not slow":
        return
    passed = terminalreporter.getreports("passed")
    long = [(each.duration, each.nodeid) for each in passed if each.duration > QUICK_SECONDS]
    if long:
        terminalreporter.section(f"over {QUICK_SECONDS} s, and not marked slow")
    for seconds, name in sorted(long, reverse=True):
        terminalreporter.line(f"{seconds:5.1f} s  {name}")


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_reaches_new_processes():
    """A shell has a background job ignore SIGINT, and every process that it starts inherits that.

    A handler is not inherited. With this one the tests still ignore it, and their processes don't.
    """
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory, pytestconfig):
    os.environ["GRADE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["GRADE_DATA"] = str(tmp_path_factory.mktemp("data"))
    # WebAssembly's image takes a minute to build, so every test and every later run shares one.
    os.environ.setdefault("GRADE_WASM_CACHE", str(pytestconfig.rootpath / ".pytest_cache/wasm"))


@pytest.fixture(scope="session")
def _warm_launchers(_own_cache):
    with closing(WarmLaunchers()) as launchers:
        yield launchers


@pytest.fixture(autouse=True)
def _lend_warm_launchers(request, _warm_launchers):
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("own_sandbox"):
            _warm_launchers.install(patch)
        yield


class Course:
    """A course whose one exercise, `total`, sums a list until a test rewrites it."""

    right = "def total(xs):\n    return sum(xs)\n"

    def __init__(self, root):
        self.root, self.exercise = root, root / "exercises/total"
        for name, text in TOTAL.items():
            self.write(name, text)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return path

    def visible(self, name, text):
        return self.write(f"exercises/total/{name}", text)

    def hidden(self, name, text):
        return self.write(f"hidden_tests/total/{name}", text)

    def configure(self, text):
        self.visible("exercise.yaml", TOTAL["exercises/total/exercise.yaml"] + dedent(text))

    def only(self, cases=""):
        """Replace all the cases."""
        self.hidden("cases.yaml", "")
        self.visible("cases.yaml", cases)

    def reference(self, source=right):
        return self.write("solutions/total/reference.py", source)

    def grade(self, source, name="answer.py", **options):
        return grade(self.exercise, self.write(f"handed_in/{name}", source), **options)

    def verdicts(self, source):
        return [check.verdict for check in self.grade(source).checks]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")


@pytest.fixture
def command(course, monkeypatch):
    """Go to a folder, by default the course's, and run `grade` there in this process."""

    def run(*args, cwd=course.root):
        monkeypatch.chdir(cwd)
        return run_here(*args)

    return run


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


@pytest.fixture(scope="module")
def shared_room(tmp_path_factory):
    return Classroom(tmp_path_factory.mktemp("room"))
