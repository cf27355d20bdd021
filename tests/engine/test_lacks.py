"""What Python in WebAssembly lacks is never a student's zero, and a student's own slip still is."""

import json
import sys
from contextlib import ExitStack, closing

import pytest

from grader.course import load_exercise
from grader.engine.explain import ExplainOptions
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import NotRun, UsageError, how_to_install
from grader.local import open_grader, open_sandbox
from grader.sandbox.launchers.native.policy import choose_policy
from grader.submission.reading import read_submission

NEEDS = {
    "at the top": ("import numpy\ndef total(xs): return int(numpy.sum(xs))", "`numpy`"),
    "in a function": ("def total(xs):\n import numpy.ma\n return int(numpy.sum(xs))", "`numpy`"),
    "caught": (
        "try: import numpy\nexcept ImportError: numpy = None\n"
        "def total(xs): return numpy and int(numpy.sum(xs))",
        "`numpy`",
    ),
    "installed here": ("import yaml\ndef total(xs): return sum(yaml.safe_load(str(xs)))", "`yaml`"),
    "standard": ("import bz2\ndef total(xs): return bz2 and sum(xs)", "`_bz2`"),
    "a function": ("from os import pipe\ndef total(xs): return pipe() and sum(xs)", "`os.pipe`"),
    "threads": (
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "def total(xs): return Pool().submit(sum, xs).result()",
        "threads",
    ),
    "deep recursion": (
        "import functools, sys\nsys.setrecursionlimit(10**5)\n"
        "@functools.cache\ndef zero(n): return n and zero(n - 1)\n"
        "def total(xs): return zero(3000) + sum(xs)",
        "recursion",
    ),
    "64 bits": ("def total(xs): return len(range(2**40)) and sum(xs)", "over 32 bits"),
}
if sys.version_info >= (3, 15):
    NEEDS["a newer built-in"] = "def total(xs): return frozendict(a=sum(xs))['a']", "frozendict"
SCORES = {
    "a misspelt name": ("def total(xs): return smu(xs)", 0),
    "a misspelt import": ("import nmupy\ndef total(xs): return nmupy.sum(xs)", 0),
    "a misspelt submodule": ("def total(xs):\n import os.pth\n return sum(xs)", 0),
    "a misspelt function": ("import os\ndef total(xs): return os.get_cwd() and sum(xs)", 0),
    "endless recursion": ("def total(xs): return total(xs)", 0),
    "what a library does without": ("import asyncio, uuid\ndef total(xs): return xs[0]", 1),
    "an unused import": ("import numpy\ndef total(xs): return sum(xs)", 3),
    "clearing the screen": ("import os\ndef total(xs): return os.system('cls') * 0 + sum(xs)", 3),
}


@pytest.fixture(scope="module")
def sandbox():
    with closing(open_sandbox(choose_policy([]), "wasm")) as sandbox:
        yield sandbox


@pytest.fixture
def grade(course, sandbox):
    """With outcomes kept, as `watch` and a class keep them."""

    def grade(source):
        exercise = load_exercise(course.exercise)
        submission = read_submission(exercise, course.write("answer.py", source))
        with closing(Grader(exercise, sandbox)) as grader:
            return grader.grade(
                submission, ScoreOptions(remember=True), ExplainOptions(rerun=False)
            ).report

    return grade


@pytest.mark.slow
@pytest.mark.parametrize("name", NEEDS)
def test_work_that_needs_what_is_missing_gets_no_score(grade, name):
    source, need = NEEDS[name]
    for _ in ("fresh", "after that run"):
        with pytest.raises(NotRun, match=f"not graded.*{need}.*WSL2"):
            grade(source)


@pytest.mark.slow
@pytest.mark.parametrize("name", SCORES)
def test_other_work_gets_its_native_score(grade, name):
    source, score = SCORES[name]
    assert grade(source).score == score


@pytest.mark.slow
def test_one_process_for_the_submission_changes_nothing(course, grade):
    course.configure("process: submission\n")
    with pytest.raises(NotRun, match="`numpy`"):
        grade(NEEDS["at the top"][0])


@pytest.mark.slow
def test_an_array_in_a_case_is_no_zero_even_without_a_reference(course, grade):
    course.only("- {name: Array, input: {xs: !array [1, 2]}, expect: 3}")
    with pytest.raises(NotRun, match="`numpy`"):
        grade(course.right)


@pytest.mark.slow
def test_a_notebook_is_treated_alike(course, monkeypatch):
    def notebook(*cells):
        made = [{"cell_type": "code", "source": cell, "metadata": {}} for cell in cells]
        return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": made})

    monkeypatch.setenv("GRADE_LAUNCHER", "wasm")
    course.configure("process: submission\n")
    wrong = notebook("%time n = 0", "def total(xs): return xs[n]", "display(total([1]))")
    assert course.grade(wrong, "answer.ipynb").score == 1
    waiting = notebook(
        "import asyncio\nzero = await asyncio.sleep(0, 0)", "def total(xs): return sum(xs) + zero"
    )
    with pytest.raises(NotRun, match="event loops"):
        course.grade(waiting, "answer.ipynb")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "source", "reason"),
    [
        ("solutions/total/reference.py", NEEDS["in a function"][0], "needs the module `numpy`"),
        ("exercises/total/provided.py", "import numpy", "lacks the module `numpy`"),
        (
            "solutions/total/reference.py",
            "import sys\ndef total(xs): return sum(xs) if sys.hash_info.width == 64 else 0",
            'fails "Three numbers" only there',
        ),
    ],
)
def test_an_exercise_that_cannot_run_is_refused_beforehand(course, file, source, reason):
    course.reference()
    course.write(file, source)
    with pytest.raises(NotRun, match=f"total can't be graded.*{reason}.*--allow-unconfined"):
        ExitStack().enter_context(open_grader(load_exercise(course.exercise), launcher="wasm"))


@pytest.mark.slow
def test_a_reference_that_fails_everywhere_is_not_the_launchers_fault(course, monkeypatch):
    monkeypatch.setenv("GRADE_LAUNCHER", "wasm")
    course.reference("def total(xs): return 5")
    assert course.grade(course.right).score == 3


@pytest.mark.slow
def test_a_known_mistake_that_cannot_run_costs_no_student_their_score(course, grade):
    course.reference()
    mistake = '"""Add them."""\nimport numpy\ndef total(xs): return int(numpy.prod(xs))'
    course.write("solutions/total/mistakes/multiplies.py", mistake)
    assert grade("def total(xs): return xs[0]").score == 1


def test_without_the_extra(course, monkeypatch):
    monkeypatch.setenv("GRADE_LAUNCHER", "wasm")
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    with pytest.raises(UsageError) as raised:
        course.grade(course.right)
    assert str(raised.value).endswith(how_to_install("wasm"))
