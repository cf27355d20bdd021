"""The bundled course's pages fit a small terminal, and their worked figures are right."""

import runpy
from pathlib import Path

import pytest
from rich.console import Console

from grader.course import list_exercises
from grader.lessons.cards import read_cards
from grader.lessons.lesson import lesson_group, read_lesson
from grader.student.reader import LessonReader

ROOT = Path(__file__).parents[2]
EXERCISES = ROOT / "exercises"


def provided(name, function):
    return runpy.run_path(EXERCISES / name / "provided.py")[function]


def page(name):
    return (EXERCISES / name / "lesson.md").read_text("utf-8")


def test_every_exercise_has_a_lesson_and_the_cards_load():
    folders = list_exercises(ROOT)
    assert all(lesson_group(folders, folder) for folder in folders)
    assert len(read_cards(ROOT)) >= 25


@pytest.mark.parametrize("path", sorted(EXERCISES.glob("*/lesson.md")), ids=lambda p: p.parent.name)
def test_each_slide_fits_80_by_24(path):
    assert read_lesson(path.parent).parts
    reader = LessonReader(path.parent)
    reader.open()
    while not reader.is_finished:
        lines = ["".join(part.text for part in line) for line in reader.lines(Console(width=80))]
        assert len(lines) <= 18 and "…" not in "".join(lines), lines[0]
        reader.press("right")


def test_the_figure_shows_what_the_scripted_judge_does():
    [figure] = [p for p in read_lesson(EXERCISES / "both_orders").parts if not isinstance(p, str)]
    steps, judge = figure.steps, provided("judge_trust", "judge")
    short = steps[3].predict.question.split('"')[1]
    texts = {"A": steps[0].table[1][1], "long B": steps[0].table[2][1], "short B": short}
    runs = [*steps[2].table[1:], *steps[3].table[1:]]
    for first, second, pick in runs:
        winner = first if judge("", texts[first], texts[second]) == "first" else second
        assert winner[-1] == pick
    assert steps[4].bars[0].value == sum(pick == "A" for _, _, pick in runs)


def test_the_padded_answer_wins_in_both_orders():
    long = "Great question! We are delighted to offer a full year for all returns."
    assert f"| {long} | {len(long.split())} |" in page("verbosity_bias")
    judge = provided("verbosity_bias", "judge")
    assert (judge("", long, "30 days."), judge("", "30 days.", long)) == ("first", "second")


@pytest.mark.parametrize(
    ("passed", "quoted"), [(20, "= **{}**"), (14, "= **{}**"), (15, "have {}")]
)
def test_the_kappas(passed, quoted):
    human, judged = ["PASS"] * 17 + ["FAIL"] * 3, ["PASS"] * passed + ["FAIL"] * (20 - passed)
    kappa = provided("harden_prompt", "kappa")(human, judged)
    assert quoted.format(f"{abs(kappa):.2f}") in page("judge_calibration")
