"""Where WASI's library would give a wrong value and raise nothing."""

from contextlib import closing

import pytest

import grader
from grader.errors import NotRun
from grader.sandbox.children import Children
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.launchers.wasm.launcher import WasmLauncher
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode

pytestmark = pytest.mark.slow

SOURCE = b"""
import datetime, decimal, locale, os, pathlib, sqlite3, zoneinfo

moment = datetime.datetime(2020, 1, 5, 15, 4)
sql = sqlite3.connect(":memory:").execute
pathlib.Path("log").write_text("abc")

def run(code):
    *statements, last = code.split("; ")
    try:
        exec("; ".join(statements), globals())
        return eval(last)
    except Exception as error:
        return type(error).__name__
"""


@pytest.fixture(scope="module")
def launcher():
    with closing(WasmLauncher(choose_policy([]))) as launcher:
        yield launcher


def run(launcher, code):
    """Its value, and what it was seen to lack."""
    program, earlier = (
        StudentCode("answer", {"answer.py": SOURCE}, seconds=10),
        len(launcher.missing_features()),
    )
    with Session(Children(launcher, program), program) as session:
        return session.look_up("run")(code), launcher.missing_features()[earlier:]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("f = open('log', 'a+'); f.tell(), f.seek(0), f.read()", (3, 0, "abc")),
        ("f = open('log', 'a+'); f.seek(0); f.write('d'); f.seek(0); f.read()", "abcd"),
        ("f = pathlib.Path('log').open('ab+', 0); f.seek(1); f.tell(), f.read()", (1, b"bc")),
        ("f = open('new', 'a+'); f.write('d'); f.close(); open('new').read()", "d"),
        ("os.path.exists(''), os.path.isdir('')", (False, False)),
        ("open('')", "FileNotFoundError"),
        ("open('../data.csv')", "FileNotFoundError"),
        (
            "was = os.getcwd(); os.mkdir('d'); os.chdir('d'); os.chdir('..'); was == os.getcwd()",
            True,
        ),
        ("os.chdir('nowhere/..')", "FileNotFoundError"),
        ("moment.strftime('%l:%M %P, %k, %-l')", " 3:04 pm, 15, 3"),
        ("moment.strftime('%^b %d %Q 100%% %%l')", "JAN 05 %Q 100% %l"),
        ("locale.setlocale(locale.LC_ALL, ''); locale.str(1.5)", "1.5"),
        ("sql('select date(?, ?)', ('2020-01-05', '+1 day')).fetchone()", ("2020-01-06",)),
    ],
)
def test_it_gives_what_a_native_child_gives(launcher, code, value):
    assert run(launcher, code) == (value, [])


@pytest.mark.parametrize(
    ("code", "lack"),
    [
        ("zoneinfo.available_timezones()", "time zones"),
        ("sql(\"select datetime('now', 'localtime')\").fetchone()", "time zones"),
        ("sql('create virtual table t using fts5(a)')", "SQLite's extensions"),
        ("locale.setlocale(locale.LC_ALL, 'en_US.UTF-8')", "locales"),
        ("decimal.Context(prec=10**9)", "sizes and indexes over 32 bits"),
    ],
)
def test_or_it_is_seen_to_lack_something(launcher, code, lack):
    assert run(launcher, code)[1] == [lack]


def test_garbage_is_seldom_looked_for_among_many_tuples(launcher):
    """Once in 2,000 would be 250 times, and each goes through them all."""
    code = "import gc; seen = []; gc.callbacks.append(lambda phase, _: seen.append(phase))"
    code += "; grid = [(x, y) for x in range(500) for y in range(1000)]; seen.count('stop')"
    assert run(launcher, code)[0] < 20


def test_garbage_in_cycles_is_still_collected(launcher):
    """A gigabyte in all, which is twice the limit."""
    code = "litter = lambda ring: ring.append(ring)"
    code += "; any(litter([bytes(20_000)]) for _ in range(50_000))"
    assert run(launcher, code)[0] is False


def test_a_fixture_that_cant_be_set_up_gives_no_score(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("GRADE_LAUNCHER", "wasm")
    tests = tmp_path / "test_leap.py"
    tests.write_text("from leap import is_leap\ndef test_it(capfd): assert is_leap(2000)\n")
    with pytest.raises(NotRun, match="some system calls"):
        grader.grade(pytestconfig.rootpath / "docs/example_course/exercises/leap", tests)
