"""A top-level statement costs only itself."""

import json

import pytest

from grader.course import load_exercise
from grader.engine.cache import Inspection
from grader.local import open_grader
from grader.sandbox.launchers.native.children import ForkLauncher
from grader.submission import Submission

RIGHT = "import os, time\ndef total(xs): return START + sum(xs)\n"
LAST = "\nSTART = 0\n"
ASKING = "while True:\n    try:\n        n = int(input())\n        break\n    except: print('No')"
BURN = """
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


@pytest.fixture(autouse=True)
def _short_limit(course):
    course.configure("limits: {seconds: 0.2, memory_mb: 128}")


@pytest.fixture
def starts(monkeypatch):
    """Has an item for each child that is started."""
    started, start = [], ForkLauncher.start
    monkeypatch.setattr(ForkLauncher, "start", lambda *args: started.append(1) or start(*args))
    return started


def grading(course, source, earlier=None):
    with open_grader(load_exercise(course.exercise)) as grader:
        return grader.grade(Submission("a.py", source.encode()), earlier=earlier)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("while True: pass", "took too long"),
        ("time.sleep(10)", "waited for too long"),
        ("while True: time.sleep(0.5)", "waited for too long"),
        (ASKING, "kept asking for input"),
        ("HUGE = bytes(10**10)", "needed over 128 MB"),
        ("os._exit(0)", "ended the process"),
    ],
)
def test_it_is_found_once_and_named(course, starts, statement, cause):
    report = course.grade(RIGHT + statement + LAST)
    [note] = report.notes
    assert report.score == 3
    assert f"line 3 {cause}" in note
    assert len(starts) == 1 + 3  # the child that met it, and one for each check


def test_without_fork(course, monkeypatch):
    monkeypatch.setenv("GRADE_LAUNCHER", "subprocess")
    assert course.grade(RIGHT + "while True: pass" + LAST).score == 3


def test_a_notebooks_cell_is_named(course):
    cells = [{"cell_type": "code", "metadata": {}, "source": s} for s in (RIGHT, ASKING, LAST)]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    report = course.grade(json.dumps(notebook), "answer.ipynb")
    assert report.score == 3
    assert "cell 2, line 1 kept asking" in report.notes[0]


@pytest.mark.slow
def test_a_slow_statement_that_ends_is_kept(course):
    course.configure("limits: {seconds: 0.5}")
    course.only("- {name: It, input: {xs: [1]}, expect: 1}")
    report = course.grade(RIGHT + BURN + "burn(0.3)\nSTART = burn(0.3) or 0\nwhile True: pass")
    assert (report.score, len(report.notes)) == (1, 1)


@pytest.mark.slow
def test_the_slowest_goes_where_they_are_too_slow_together(course):
    course.configure("limits: {seconds: 2, check_seconds: 0.8}")
    course.only("- {name: It, input: {xs: [1]}, expect: 1}")
    report = course.grade(RIGHT + BURN + "burn(0.7)\nSTART = burn(0.3) or 0")
    assert report.score == 1
    assert "burn(0.7)" in report.notes[0]


@pytest.mark.slow
def test_many_try_outs_of_an_endless_function(course):
    endless = "def wait():\n    while True: pass\n" + "print(wait())\n" * 12
    assert course.grade(RIGHT + endless + LAST).score == 3


def test_past_the_limit_the_file_does_not_load(course):
    report = course.grade(RIGHT + "os._exit(0)\n" * 31 + LAST)
    assert {check.verdict for check in report.checks} == {"crashed"}


def test_a_regrade_does_not_look_for_it_again(course, starts):
    source = RIGHT + "while True: pass" + LAST
    first = grading(course, source)
    course.hidden("cases.yaml", "- {name: New, input: {xs: [2, 2]}, expect: 4}")
    starts.clear()
    again = grading(course, source, first.new_records)
    assert (again.scores.checks_run, again.report.score) == (1, 3)
    assert again.report.notes == first.report.notes
    assert len(starts) == 1


@pytest.mark.slow
def test_a_wait_that_the_machine_may_have_caused_is_not_kept(course):
    course.configure("limits: {seconds: 0.05}")
    graded = grading(course, RIGHT + "os.read(os.pipe()[0], 1)" + LAST)
    assert graded.report.score == 3
    assert not any(isinstance(record, Inspection) for record in graded.new_records.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    "slow",
    [
        "time.sleep(0.3)",
        "import threading; threading.Event().wait(0.3)",
        "burn(0.05)",
        "burn(0.15); burn(0.15)",
        "BIG = b'x' * (60 << 20)",
        "class Timer:\n    sleep = time.sleep\nrate_once = lambda: Timer().sleep(0) or rate()",
    ],
)
def test_replacing_a_provided_name_does_not_use_up_the_students_time(course, slow):
    course.only()
    course.visible("provided.py", "def rate(): return 1")
    course.visible(
        "properties.py",
        """
        def test_it(solution):
            for n in range(20):
                solution.provide(rate=lambda: n)
                assert solution.total([2]) == 2 * n
        """,
    )
    answer = "from functools import cache\nrate_once = cache(lambda: rate())\n"
    answer += "def total(xs): return rate_once() * sum(xs)\n"
    assert course.verdicts(f"import time\n{BURN}{answer}{slow}") == ["passed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "import slow_library\ndef total(xs): return slow_library.add(xs)",
        "def total(xs):\n    from slow_library import add\n    return add(xs)",
        "def total(xs): return sum(xs)\ndef unused():\n    import fatal_library\nALL = [unused]",
        "def total(xs): return sum(xs) + len(bytes(70 << 20)) * 0\ndef plot(): import big_library",
        "def total(xs): return add(xs)\ndef add(xs):\n    import slow_library\n    return sum(xs)",
    ],
)
def test_a_librarys_loading_is_not_the_students(course, tmp_path, monkeypatch, source):
    packages = tmp_path / "libraries/site-packages"
    packages.mkdir(parents=True)
    (packages / "slow_library.py").write_text(f"import time\n{BURN}burn(0.4)\nadd = sum")
    (packages / "fatal_library.py").write_text("import os\nos._exit(1)")
    (packages / "big_library.py").write_text("BIG = bytes(70 << 20)")
    monkeypatch.syspath_prepend(packages)
    course.only("- {name: It, input: {xs: [1]}, expect: 1}")
    report = course.grade(source)
    assert (report.score, report.notes) == (1, [])


@pytest.mark.own_sandbox
def test_numpys_chance_is_the_same_in_every_run(course):
    course.configure("")
    course.only("- {name: It, input: {xs: []}, expect: 0}")
    source = "import numpy as np\n"
    source += "def total(xs): return [np.random.rand(), np.random.default_rng().random()]"
    first, second = (course.grade(source).checks[0] for _ in range(2))
    assert first.verdict == "failed"
    assert first == second


@pytest.mark.slow
def test_twenty_thousand_statements(course):
    course.configure("")
    assert course.grade(RIGHT + "x=1\n" * 20_000 + LAST).score == 3


@pytest.mark.parametrize(
    ("later", "is_noted"),
    [
        ("total = total([4, 5])", True),
        ("def total(xs): pass", True),
        ("for total in range(2): pass", True),
        ("del total", True),
        ("from helper import *", True),
        ("total = (lambda f: lambda xs: f(xs))(total)", False),
        ("print(total([1]))", False),
        ("def other(): pass\nother = 1", False),
    ],
)
def test_a_graded_name_that_is_replaced(course, later, is_noted):
    course.visible("helper.py", "total = 1")
    notes = course.grade(f"from helper import total\n{course.right}{later}").notes
    replaced = [note for note in notes if "is replaced at" in note]
    assert [note[:29] for note in replaced] == ["`total` is replaced at line 4"] * is_noted


@pytest.mark.parametrize(
    ("try_out", "notes"),
    [
        ("n = int(input())\nprint(add([n]))", []),
        (ASKING, ["shop/helper.py, line 3 kept asking"]),
        ("n = bytes(10**10)\nprint(n)", ["shop/helper.py, line 3 needed over"]),
    ],
)
def test_a_helper_modules_try_out_costs_only_itself(course, try_out, notes):
    course.write(
        "handed_in/shop/helper.py", f"def add(xs):\n    return START + sum(xs)\n{try_out}{LAST}"
    )
    source = "from shop.helper import add\ndef total(xs): return add(xs)\n"
    source += "if True:\n    import other\n    while True: pass"
    course.write("handed_in/other.py", "x = 1")
    report = course.grade(source, "total.py")
    assert report.score == 3
    wanted = [*notes, ", line 3 took too long"]
    assert len(report.notes) == len(wanted)
    assert all(any(part in note for note in report.notes) for part in wanted)


def test_a_helper_modules_error_still_fails_its_import(course):
    course.write("handed_in/helper.py", "import absent\nadd = len")
    source = "try:\n    from helper import add\nexcept ImportError:\n    add = sum\ntotal = add"
    assert course.grade(source, "total.py").score == 3


def test_a_test_that_reloads_the_file_runs_all_of_it(course):
    course.only()
    course.visible(
        "test_it.py",
        """
        import importlib, total
        def test_it(monkeypatch):
            monkeypatch.setattr("builtins.input", lambda: "4")
            assert importlib.reload(total).n == 4
        """,
    )
    assert course.verdicts(ASKING) == ["passed"]
    assert course.verdicts(f"{ASKING}\nwhile True: pass") == ["timeout"]


def test_a_leftover_breakpoint_costs_nothing(course):
    report = course.grade("breakpoint()\ndef total(xs):\n    breakpoint()\n    return sum(xs)")
    assert (report.score, report.notes) == (3, ["`breakpoint()` at line 1 was ignored. Remove it."])
    assert course.grade("def breakpoint(xs): return sum(xs)\ntotal = breakpoint").notes == []
