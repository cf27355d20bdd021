"""The command, and what it draws."""

import ast
import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import run_here, run_process

from grader.text import wrap_call

SAVED = Path(__file__).parents[1] / "saved"
WRONG = "def total(xs):\n    print('adding', xs)\n    return xs[1] + sum(xs[1:])\n"


@pytest.fixture
def run(course, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")

    def run(source, *options, using=run_here, **variables):
        course.visible("total.py", source)
        return using("exercises/total", *options, cwd=course.root, **variables)

    return run


def test_the_whole_report(course, run):
    course.write("solutions/total/mistakes/second.py", f'"""You start at the second."""\n{WRONG}')
    result = run(WRONG, using=run_process)
    lines = [line.rstrip() for line in result.out.splitlines()]
    assert lines[:-1] == (SAVED / "report.txt").read_text(encoding="utf-8").splitlines()
    assert lines[-1].startswith("Sandbox: process") and result.code == 1


def test_the_whole_json(run):
    document = json.loads(run(WRONG, "--json", using=run_process).out)
    assert "process" in document.pop("protections")
    assert document == json.loads((SAVED / "report.json").read_text())


def test_a_hidden_checks_hint_comes_once_the_visible_ones_pass(course, run):
    course.hidden("cases.yaml", "- {name: Big, input: {xs: [9]}, expect: 9, hint: Think big.}")
    assert "Think big." not in run(WRONG).out
    assert "Big: Think big." in run("def total(xs): return min(6, sum(xs))").out


def test_reveal(run):
    assert "77001" not in run(WRONG).out
    assert "77001" in run(WRONG, "--reveal").out


def test_the_students_text_stays_text(run):
    source = "def total(xs):\n    print('\\x1b[2J :smile:')\n    raise ValueError('[/red]\\x07')"
    shown = run(source).out
    assert "\\x1b[2J :smile:" in shown and "[/red]\\x07" in shown and "\x1b" not in shown


def test_colour_and_narrow_encodings(course, run):
    run = partial(run, using=run_process)
    assert "\x1b[32m" in run(course.right, FORCE_COLOR="1", NO_COLOR="", TERM="xterm").out
    assert "\x1b[32m" not in run(course.right, FORCE_COLOR="1", NO_COLOR="1").out
    result = run(course.right, PYTHONIOENCODING="ascii")
    assert (result.code, "+ Three numbers" in result.out) == (0, True)


def test_errors_have_their_own_exit_codes_and_json(course, run):
    def outcome(*options, **environment):
        result = run(course.right, "--json", *options, **environment)
        document = json.loads(result.out)
        return result.code, document["status"], document["score"]

    assert outcome() == (0, "graded", 3)
    assert outcome("--absent") == outcome("absent.py") == (2, "usage_error", None)
    course.visible("cases.yaml", "- nme: A")
    assert outcome() == (2, "exercise_error", None)
    assert "cases.yaml, line 1" in run(course.right).err


@pytest.mark.slow
@pytest.mark.parametrize("redirection", ["<&-", ">&-", "2>&-", "| true", "--json | true"])
def test_closed_streams_change_no_exit_code(course, redirection):
    course.visible("total.py", course.right)
    course.visible("test_it.py", "import total\ndef test_it(): assert total.total([1]) == 1")
    command = f"set -o pipefail; '{sys.executable}' -m grader total {redirection}"
    assert subprocess.run(["bash", "-c", command], cwd=course.root).returncode == 0


@given(
    st.lists(st.dictionaries(st.text(), st.text(min_size=30), max_size=2), min_size=1, max_size=3)
)
def test_a_wrapped_call_can_be_pasted(args):
    call = f"f({', '.join(map(repr, args))})"
    assert ast.dump(ast.parse(wrap_call(call, 60))) == ast.dump(ast.parse(call))
