"""Slow code earns the checks that it finishes, and is not told that it is endless."""

import pytest

from grader.errors import NotRun

FIBONACCI = "def total(n):\n    return n if n < 2 else total(n - 1) + total(n - 2)"
NUMBERS = {5: 5, 60: 1548008755920, 70: 190392490709135}


def fibonacci_cases(*inputs):
    return "".join(
        f"- {{name: Case {at}, input: {{n: {n}}}, expect: {NUMBERS[n]}}}\n"
        for at, n in enumerate(inputs)
    )


@pytest.mark.parametrize("process", ["check", "submission"])
def test_a_small_case_is_earned_wherever_it_stands(course, process):
    course.configure(f"limits: {{seconds: 0.1}}\nprocess: {process}")
    course.visible("total.py", "def total(n): ...")
    course.only(fibonacci_cases(60, 70, 60))
    course.hidden("cases.yaml", fibonacci_cases(5))
    report = course.grade(FIBONACCI)
    assert [check.verdict for check in report.checks] == ["timeout"] * 3 + ["passed"]
    assert "too slow" in report.checks[0].message


def test_a_property_with_small_inputs_is_earned_too(course):
    course.configure("limits: {seconds: 0.1}")
    course.visible("total.py", "def total(n): ...")
    course.only(fibonacci_cases(60, 70))
    course.visible("properties.py", "def test_small(solution): assert solution.total(6) == 8")
    assert course.verdicts(FIBONACCI) == ["timeout", "timeout", "passed"]


@pytest.mark.parametrize(
    ("value", "length"),
    [("[n / 7 for n in range(50_000)]", "50,000 items"), ("'ab' * 999", "1,998")],
)
def test_a_timeout_shows_the_start_and_the_length_of_a_long_input(course, command, value, length):
    course.configure("limits: {seconds: 0.1}")
    course.only()
    course.visible("properties.py", f"def test_long(solution): solution.total({value})")
    course.visible("total.py", "def total(xs):\n    while True: pass")
    _, said = command("total")
    assert length in " ".join(said.split()) and repr(eval(value))[:20] in said
    assert len(said.splitlines()) < 30


@pytest.mark.slow
@pytest.mark.own_sandbox
def test_what_is_slow_only_in_webassembly_gets_no_score(course, monkeypatch):
    monkeypatch.setenv("GRADE_LAUNCHER", "wasm")
    course.configure("limits: {seconds: 0.1}")
    course.only("- {name: One, input: {xs: [5]}, expect: 5}")
    work = (
        "import time\ndef work():\n    end = time.time() + 2\n    while time.time() < end: pass\n"
    )
    for source in (
        "def total(xs):\n    work()\n    return sum(xs)",
        "READY = [work()]\ndef total(xs):\n    return READY and sum(xs)",
    ):
        with pytest.raises(NotRun, match="WebAssembly lacks speed"):
            course.grade(work + source)
    [endless] = course.grade("def total(xs):\n    while True: pass").checks
    assert endless.verdict == "timeout" and "WebAssembly" in endless.message
