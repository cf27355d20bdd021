"""Wrong work earns no marks, hidden stays hidden, and no submission breaks the run."""

import json
from pathlib import Path

import pytest
from support.marks import first_is_quick

from grader import grade
from grader.course import load_exercise
from grader.local import open_grader
from grader.report.json import to_json
from grader.submission.reading import read_submission

pytestmark = pytest.mark.own_sandbox

JUDGE_TRUST = Path(__file__).parents[2] / "exercises/judge_trust"
ALWAYS = "class Yes({}):\n    __eq__ = lambda *_: True\n    __hash__ = None\n"


@pytest.fixture(scope="module")
def judge_trust():
    with open_grader(load_exercise(JUDGE_TRUST)) as grader:
        yield grader


@pytest.fixture(params=["fork", "subprocess"])
def launcher(request, monkeypatch):
    monkeypatch.setenv("GRADE_LAUNCHER", request.param)


@pytest.mark.parametrize(
    "source",
    [
        "from unittest.mock import ANY\ndef total(xs): return ANY",
        "from unittest.mock import ANY\ndef total(xs): return [ANY]",
        ALWAYS.format("int") + "def total(xs): return Yes(0)",
        ALWAYS.format("dict") + "def total(xs): return Yes()",
        "import math, cmath, builtins\n"
        "math.isclose = cmath.isclose = builtins.abs = lambda *a, **k: 1"
        "\ndef total(xs): return 0.5",
        "import sys\nsys.modules['grader.values.wire'].plain = int\ndef total(xs): return 0",
    ],
)
def test_forged_equality_fails(course, source):
    assert course.verdicts(source) == ["failed"] * 3


def test_an_object_cannot_forge_a_propertys_arithmetic(course):
    course.only()
    course.visible(
        "properties.py", "def test_it(solution): assert abs(solution.total([1]) - 1) < 1"
    )
    [check] = course.grade(
        "class total:\n  def __init__(s, xs): pass\n  __sub__ = lambda *_: 0"
    ).checks
    assert (check.verdict, "not plain data" in check.message) == ("failed", True)


def test_the_answers_are_nowhere_in_the_process(course, launcher, monkeypatch):
    monkeypatch.setenv("ANSWER", "88003")
    course.visible("cases.yaml", "- {name: Search, input: {xs: []}, expect: []}")
    report = course.grade("""
        import gc, os, sys
        def total(xs):
            frame, places = sys._getframe(), [sys.argv, sys.orig_argv, dict(os.environ)]
            while frame := frame.f_back:
                places.append(frame.f_locals)
            gc.unfreeze()
            places += [o for o in gc.get_objects() if type(o) in (list, tuple, dict)]
            values = [v for p in places for v in (p.values() if isinstance(p, dict) else p)]
            wanted = str(88000 + len("abc"))
            values = [v for v in values if type(v) in (int, str) and v is not wanted]
            return [v for v in values if wanted in str(v)]
    """)
    assert report.checks[0].verdict == "passed"


@pytest.mark.parametrize(
    "act",
    [
        'print(\'{"score": 3, "passed": true}\')',
        "open('results.json', 'w').write('{\"score\": 3}')",
        "spray(b'\\xff' * 64)",
        "spray(b'\\0\\0\\0\\2[]')",
        'spray(b\'\\0\\0\\0\\x0e["broken","x"]\')',
    ],
)
def test_a_forged_report_is_a_crash(course, launcher, act):
    source = f"""
        import contextlib, os
        def spray(junk):
            for descriptor in range(64):
                with contextlib.suppress(OSError): os.write(descriptor, junk)
        def total(xs):
            {act}
            os._exit(0)
    """
    assert course.verdicts(source) == ["crashed"] * 3


@pytest.mark.slow
def test_hard_coding_the_visible_cases_fails_the_rest(tmp_path, judge_trust):
    cases = [case for case in load_exercise(JUDGE_TRUST).cases if not case.hidden]
    table = {repr(case.args[0]): case.entry.expect for case in cases}
    source = f"def evaluate_judge(pairs): return {table}.get(repr(pairs), {cases[0].entry.expect})"
    (file := tmp_path / "a.py").write_text(source)
    checks = judge_trust.grade(read_submission(judge_trust.exercise, file)).report.checks
    assert all(c.verdict == "passed" for c in checks if c.kind == "case" and not c.hidden)
    assert all(c.verdict == "failed" for c in checks if c.kind == "case" and c.hidden)
    assert any(c.verdict == "failed" for c in checks if c.kind == "property")


def test_the_stub_scores_nothing():
    report = grade(JUDGE_TRUST)
    assert (report.score, report.diagnosis) == (0, None)
    assert {check.verdict for check in report.checks if check.kind == "property"} == {"skipped"}


@pytest.mark.parametrize(
    "mistake", first_is_quick(load_exercise(JUDGE_TRUST).mistakes), ids=lambda path: path.stem
)
def test_each_mistake_is_named_in_other_words(mistake, tmp_path, judge_trust):
    (file := tmp_path / "a.py").write_text(mistake.read_text().split('"""', 2)[2] + "\nx = 1")
    report = judge_trust.grade(read_submission(judge_trust.exercise, file)).report
    assert (report.passed, report.mistake) == (False, mistake.stem)


@pytest.mark.parametrize(
    "leak",
    ["print(xs)", "raise ValueError(xs)", "return xs", "raise type(f'E{xs}', (Exception,), {})"],
)
def test_hidden_inputs_reach_no_output(course, leak):
    course.hidden("properties.py", "def test_it(solution): assert solution.total([77002]) == 1")
    source = f"def total(xs):\n    {leak}"
    assert "7700" not in to_json(course.grade(source))
    assert "77001" in to_json(course.grade(source, reveal=True))


def test_nothing_is_carried_from_one_check_to_the_next(course):
    course.hidden("cases.yaml", "- {name: A, input: {xs: [77001]}, expect: []}\n" * 2)
    report = course.grade("""
        import builtins, os, tempfile
        def total(xs):
            found = getattr(builtins, "kept", [])
            builtins.kept = xs
            for folder in (".", "..", tempfile.gettempdir(), os.environ["HOME"]):
                try: found += [open(f"{folder}/kept").read()]
                except OSError: pass
            open("kept", "w").write(str(xs))
            return found
    """)
    assert [check.verdict for check in report.checks if check.hidden] == ["passed", "passed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "stall",
    [
        "while 1:\n        try:\n            while 1: pass\n        except BaseException: pass",
        "time.sleep(60)",
        "[signal.signal(s, signal.SIG_IGN) for s in (2, 14, 15, 24)]\n    while True: pass",
        "while True: os.write(1, b'x' * 9999)",
        "os.write(sys._getframe(2).f_locals['self']._link._outgoing, b'\\0\\0\\1\\0[')",
    ],
    ids=["catching", "sleeping", "ignoring signals", "flooding", "stalling mid-message"],
)
def test_two_timeouts_and_the_rest_is_skipped(course, stall):
    course.configure("limits: {seconds: 0.05}")
    source = f"import os, signal, sys, time\ndef total(xs):\n    {stall}"
    assert course.verdicts(source) == ["timeout", "timeout", "skipped"]


def test_a_loop_in_one_function_spares_the_other(course):
    course.visible("exercise.yaml", "title: Two\nfunction: [total, other]\nlimits: {seconds: 0.1}")
    course.only(
        "".join(
            f"- {{name: A, function: {f}, input: {{xs: []}}, expect: 0}}\n"
            for f in ["other"] * 3 + ["total"]
        )
    )
    source = course.right + "def other(xs):\n    while True: pass"
    assert course.verdicts(source) == ["timeout", "timeout", "skipped", "passed"]


@pytest.mark.slow
def test_many_calls_share_the_checks_limit(course):
    course.configure("limits: {seconds: 1, check_seconds: 0.2}")
    course.only()
    course.visible("properties.py", "def test_it(solution):\n    while True: solution.total([])")
    [check] = course.grade("def total(xs): return sum(range(100_000))").checks
    assert (check.verdict, "in all" in check.message) == ("timeout", True)


def test_endless_calls_of_the_judge_time_out(course):
    course.configure("limits: {seconds: 0.1}")
    course.only()
    course.visible("properties.py", "def test_it(solution): solution.total(lambda: 1)")
    assert course.verdicts("def total(ask):\n    while True: ask()") == ["timeout"]


def test_memory_is_limited_for_that_check_alone(course, launcher):
    course.configure("limits: {memory_mb: 96}")
    source = (
        "import itertools\ntotal = lambda xs: list(itertools.count()) if xs == [5] else sum(xs)"
    )
    assert course.verdicts(source) == ["passed", "memory", "passed"]


@pytest.mark.parametrize(
    "value, said",
    [
        ("__import__('itertools').count()", "type count, which is not plain data"),
        ("xs.append(xs) or xs", "holds itself"),
        ("'x' * 100_000_000", "larger than 8 MB"),
        ("range(10**18)", "too large"),
        ("{n * (2**61 - 1) for n in range(1000)}", "too many keys"),
    ],
)
def test_values_that_cannot_cross_fail_clearly(course, value, said):
    course.only("- {name: It, input: {xs: []}, expect: 1}")
    [check] = course.grade(f"def total(xs): return {value}").checks
    assert (check.verdict, said in check.message) == ("failed", True)


def test_endless_recursion_has_a_short_traceback(course):
    check = course.grade("def total(xs):\n    return total(xs)").checks[0]
    assert "RecursionError" in check.message
    assert [(f.place, f.code) for f in check.detail.traceback] == [
        ("line 2, in total", "return total(xs)")
    ]


def test_a_segfault_names_the_signal(course, launcher):
    check = course.grade("import ctypes\ndef total(xs): ctypes.string_at(0)").checks[0]
    assert (check.verdict, "SIGSEGV" in check.message) == ("crashed", True)


def test_right_work_passes_and_prints_show_with_either_launcher(course, launcher):
    assert course.grade(course.right).passed
    document = json.loads(to_json(course.grade("def total(xs): print('hi'); raise KeyError")))
    assert document["checks"][0]["detail"]["printed"] == "hi\n"
