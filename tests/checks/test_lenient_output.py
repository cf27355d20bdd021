"""`ignore`, `tolerance` and `prompts` in `run` cases."""

import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.checks.programs.entry import RunEntry
from grader.checks.programs.output import in_output
from grader.course import load_exercise
from grader.errors import ExerciseError

CASE, SPACING, NEAR = {"ignore": "case"}, {"ignore": "spacing"}, {"tolerance": 0.01}
ALL = {"ignore": ("case", "spacing"), **NEAR}
MEAN = "xs = [int(input('Number: ')) for _ in range(3)]\nprint('MEAN :', sum(xs) / 3)\n"


@pytest.mark.parametrize(
    ("settings", "expected", "right", "wrong"),
    [
        (CASE, "Straße 5", ["STRASSE 5"], ["straße  5", "straße 5.0"]),
        (SPACING, "Mean: 3", ["Mean:3", "  Mean :\t3", "\nMean:\u00a03"], ["mean: 3", "Mean: 3.0"]),
        (SPACING, "1 2 no way", ["1  2 no  way"], ["12 no way", "1 2 noway", "1\n2 no way"]),
        (SPACING, "a\n\nb", ["a\nb", "a\n \n\nb"], ["a b", "a\nc\nb"]),
        (SPACING, "3.5", [" 3.5"], ["3 .5", "3. 5"]),
        (NEAR, "Mean: 3.33", ["Mean: 3.3333", "Mean: 3.34", "Mean: 333e-2"], ["Mean: 3.341"]),
        (NEAR, "Mean: 3.33", [], ["Mean: -3.33", "mean: 3.33", "Mean: nan", "Mean: 3e999999999"]),
        (NEAR, "$1,000.00", ["$999.999", "$1000"], ["$2,000.00", "£1,000.00"]),
        (NEAR, "Owes $0.00", ["Owes -$0.001", "Owes $-0.0"], ["Owes $0.1", "Owes 0.00"]),
        (NEAR, "v1.2.3 at 1", ["v1.2.3 at 1.0"], ["v1.2.4 at 1"]),
        ({"tolerance": 0}, "5 km", ["5.0 km"], ["5.000001 km"]),
        (NEAR, "|0.00|", ["|-0.0|"], ["|-0.1|"]),
        (SPACING, "[100, 200]", ["[100,200]"], ["[100200]", "[100,20]"]),
        (ALL, "(100, 200) is 5 - 3.50", ["(100,200) is 5 -3.5"], ["(100,200) is 5 3.5"]),
        (ALL, "3.0", ["3"], ["is -3", "=>-3", "owes -$3", "3,000"]),
        ({**SPACING, "tolerance": 1}, "1,000.00", ["1001"], ["2,000.00", "1,0"]),
        (CASE, "Valid", ["VALID"], ["Invalid", "INVALID"]),
        (ALL, "X = 1.5, Y = -2", ["x=1.501,y=-2.0"], ["x=1.5,y=2", "x=-2,y=1.5"]),
    ],
)
@pytest.mark.parametrize("key", ["prints", "prints_in_order"])
def test_what_may_differ(key, settings, expected, right, wrong):
    entry, strict = (
        RunEntry(name="", **{key: expected}, **settings),
        RunEntry(name="", prints=expected),
    )
    if key == "prints_in_order":
        wrong = [text for text in wrong if expected not in text]
    assert [text for text in [*right, *wrong] if not in_output(entry, text)] == right
    assert all(in_output(strict, text) for text in right)


def test_a_piece_in_small_letters_may_be_a_part_of_a_word():
    assert not in_output(RunEntry(name="", prints_in_order="error", **CASE), "ValueError")


def test_pieces_keep_their_order_and_whole_numbers():
    entry = RunEntry(name="", prints_in_order=("low 1", "5", "High"), **ALL)
    assert not in_output(entry, "LOW 7, low 1.001\n50 4.999 high")
    assert "'5' after 'low 1'" in in_output(entry, "5 LOW 1.001 50 -5 5.5 high").message
    assert "'High' after '5'" in in_output(entry, "high LOW 1 5").message


@given(st.decimals(-9, 9, places=2), st.decimals("-0.03", "0.03", places=3))
def test_a_tolerance_is_exact(number, off):
    mismatch = in_output(RunEntry(name="", prints=f"Is {number}.", **NEAR), f"Is {number + off}.")
    assert (mismatch is None) == (abs(Fraction(off)) <= Fraction(1, 100))


def test_a_pattern_can_ignore_case():
    assert not in_output(RunEntry(name="", prints_match="^yes$", **CASE), "YES")


def test_prompts_are_what_a_pipe_gets(course):
    plain = subprocess.run([sys.executable, "-c", MEAN], input=b"3\n3\n4\n", capture_output=True)
    run = "run: {stdin: [3, 3, 4]}"
    course.only(f"""
        - {{name: Piped, {run}, prints: {plain.stdout.decode().strip()!r}, prompts: true}}
        - {{name: Near, {run}, prints: "Mean: 3.33", ignore: [case, spacing], tolerance: 0.01}}
        - {{name: Asks, {run}, prints_in_order: [number, mean], ignore: case, prompts: true}}
    """)
    assert course.grade(MEAN).passed
    assert course.verdicts(MEAN.replace("Number", "Next")) == ["failed", "passed", "failed"]
    printing = MEAN.replace("input('Number: ')", "print('Number: ', end='') or input()")
    assert course.verdicts(printing) == ["passed", "failed", "passed"]


def test_the_marked_line_is_the_students(course):
    course.only('- {name: A, run: {stdin: [1]}, prints: "a\\nb 1", ignore: spacing, prompts: true}')
    [check] = course.grade("input('\\n a\\n')\nprint()\nprint('b  2')").checks
    assert (check.message, check.detail.terminal.marked) == (
        "Line 4 of the output is not right.",
        "b  2",
    )


def test_a_file_is_compared_alike(course):
    course.only("- {name: A, run: {}, writes: {out.txt: Sum 0.3}, ignore: case, tolerance: 1e-9}")
    assert course.grade("open('out.txt', 'w').write(f'sum {0.1 + 0.2}')").passed
    assert not course.grade("open('out.txt', 'w').write('sum 0.31')").passed


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("prints: a, ignore: [spaces]", "Did you mean `spacing`?"),
        ("prints: a, ignore: [punctuation]", "Use one of: case, spacing."),
        ("prints_match: a, tolerance: 1", "`tolerance` has no effect"),
        ("prints_match: a, ignore: spacing", "`ignore: spacing` has no effect"),
        ("exit: 1, prompts: true", "`prompts` has no effect"),
    ],
)
def test_a_setting_with_no_effect_is_refused(course, keys, problem):
    course.only(f"- {{name: A, run: {{}}, {keys}}}")
    with pytest.raises(ExerciseError) as raised:
        load_exercise(course.exercise)
    assert problem in str(raised.value)


def test_adding_a_lenient_case(course, command):
    course.only()
    course.reference(MEAN)
    options = "--ignore", "case", "--tolerance", "0.01", "--prompts", "--from-reference"
    assert command("add-case", "total", "--run", "{stdin: [3, 3, 4]}", *options).code == 0
    assert course.grade(MEAN.lower().replace("sum(xs) / 3", "3.33")).passed
    assert not course.grade(MEAN.replace("Number", "Next")).passed
