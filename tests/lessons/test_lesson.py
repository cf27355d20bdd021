import re
from pathlib import Path

import pytest

from grader.course import load_exercise
from grader.engine.fingerprint import Fingerprint
from grader.errors import ExerciseError
from grader.lessons.lesson import lesson_group, read_lesson

GUIDE = (Path(__file__).parents[2] / "docs/write/lessons.md").read_text()
FIGURE = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)[0]
LINK = "[Two coins](coins.figure.yaml)"


def test_a_page_serves_the_exercises_up_to_the_next(course):
    folders = [course.root / name for name in "abcde"]
    course.write("b/lesson.md", "B")
    course.write("e/lesson.md", "E")
    groups = ["".join(each.name for each in lesson_group(folders, folder)) for folder in folders]
    assert groups == ["", "bcd", "bcd", "bcd", "e"]


def test_a_page_is_cut_at_headings_and_figures_but_not_in_code(course):
    code = f"## Code\n\n```\n## a comment\n\n{LINK}\n```"
    page = f"\ufeff#\xa0Title\n\n{LINK}\n\nSee {LINK}.\n\n{code}\n"
    course.visible("lesson.md", page.replace("\n", "\r\n").encode())
    course.visible("coins.figure.yaml", FIGURE.replace("[heads, tails]", "[0.50, null]"))
    title, figure, mention, last = read_lesson(course.exercise).parts
    assert (title, mention.strip(), last) == ("# Title", f"See {LINK}.", code)
    assert figure.steps[1].table[1] == ("0.50", "null")
    assert figure.steps[1].predict.answer == 2


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("answer: 2", "answer: 0", "line 5: `answer` is the right option's number, from 1 to 2"),
        ("One time in three, ", "", "line 5: give from 2 to 9 `options`"),
        ("[heads, tails]", "[heads]", "line 4: the rows of `table` differ"),
        ("[heads, tails]", "heads", "line 11: expected a list"),
        ("[heads, tails]", "[heads, a: b]", "line 11: expected text"),
        (", out_of: 4", "", "line 14: `value` is over 1"),
        ("explanation", "explaination", "line 8: unknown key `explaination`"),
        (FIGURE, "title: T\nsteps: []", "line 1: `steps` is empty"),
        (FIGURE, "", "line 1: expected `key: value`"),
    ],
)
def test_a_figure_s_fault_is_named_with_its_line(course, right, wrong, message):
    course.visible("lesson.md", LINK)
    course.visible("coins.figure.yaml", FIGURE.replace(right, wrong))
    with pytest.raises(ExerciseError, match=f"coins.figure.yaml, {message}"):
        read_lesson(course.exercise)


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (f"Hi\n\n{LINK}", "line 3: there is no coins.figure.yaml"),
        ("Hi".encode("utf-16"), "not UTF-8"),
        ("Hi".encode("utf-16-le"), "not UTF-8"),
        ("x" * 200_001, "over 200 kB"),
    ],
    ids=["no figure", "utf-16", "utf-16 without a mark", "large"],
)
def test_a_page_s_fault_is_named(course, page, message):
    course.visible("lesson.md", page)
    with pytest.raises(ExerciseError, match=message):
        read_lesson(course.exercise)


def test_lessons_are_no_part_of_any_key(course):
    def keys():
        fingerprint = Fingerprint(load_exercise(course.exercise), None, None)
        return fingerprint.key(), fingerprint.authors_code(True)

    before = keys()
    course.visible("lesson.md", LINK)
    course.visible("coins.figure.yaml", FIGURE)
    course.write("exercises/cards.yaml", "[]")
    assert keys() == before
    course.visible("table.yaml", "a check may read this")
    assert keys() != before
