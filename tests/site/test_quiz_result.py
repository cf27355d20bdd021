"""On a site, a quiz's result speaks of its form, and not of the file behind it."""

import pytest

from grader.report.html import result_html
from grader.site.quiz_result import in_the_forms_words


@pytest.fixture
def shown(course, command, tmp_path):
    """Gives the result in a class's copy, which only checks that each question has an answer."""
    course.only()
    course.visible("exercise.yaml", "{title: Quiz, quiz: true}")
    course.visible("total.py", 'ANSWERS = {7: "?"}')
    course.visible("quiz.yaml", "- {number: 7, text: Which?, options: {a: This, b: That}}")
    course.hidden("quiz.yaml", "- {number: 7, answer: b, explanations: {a: Odd., b: Good.}}")
    assert command("release", tmp_path / "copy").code == 0
    course.exercise = tmp_path / "copy/exercises/total"
    return lambda source: result_html(in_the_forms_words(course.grade(source)))


def test_an_open_question_is_named_and_a_broken_file_still_is(shown):
    page = shown('ANSWERS = {7: "?"}')
    assert "Question 7 is not answered yet" in page
    assert "ANSWERS" not in page and "letter" not in page
    assert "ANSWERS should be a dict" in shown("ANSWERS = []")
