import re
from pathlib import Path

import pytest

from grader import grade
from grader.checks.quiz.questions import read_keys, read_questions
from grader.course import load_exercise
from grader.errors import ExerciseError

ROOT = Path(__file__).parents[2]
QUESTIONS, KEY = re.findall(
    r"```yaml\n(.*?)```", (ROOT / "docs/learn/self-study.md").read_text(), re.S
)


@pytest.fixture
def course(course):
    """With the quiz of the docs: b is right, for 2 points."""
    course.visible("exercise.yaml", "title: Quiz\nquiz: true")
    course.only()
    course.visible("quiz.yaml", QUESTIONS)
    course.hidden("quiz.yaml", KEY)
    return course


@pytest.mark.parametrize(
    ("source", "verdicts", "score", "message"),
    [
        ("ANSWERS = {1: ' B'}", ["passed", "passed"], 2, "b is right. Adding 0 changes no"),
        ("ANSWERS = {1: 'a'}", ["passed", "failed"], 0, "a is wrong. A total is always a"),
        ("ANSWERS = {1: 'ab'}", ["failed", "failed"], 0, "add up to?\na. None\nb. 0"),
        ("ANSWERS = {'1': 'b'}", ["failed", "failed"], 0, "ANSWERS[1] is None"),
        ("ANSWERS = ['a', 'b']", ["failed", "failed"], 0, "should be a dict"),
        ("ANSWERS = {1: print}", ["failed", "failed"], 0, ""),
        ("answers = {1: 'b'}", ["error", "error"], 0, "doesn't define ANSWERS"),
    ],
)
def test_marking(course, source, verdicts, score, message):
    report = course.grade(source, reveal=True)
    assert ([check.verdict for check in report.checks], report.score) == (verdicts, score)
    assert message in " ".join(check.message for check in report.checks)


@pytest.mark.parametrize("letter", "ab")
def test_a_class_gets_no_explanation(course, letter):
    assert [check.message for check in course.grade(f"ANSWERS = {{1: '{letter}'}}").checks] == [
        ""
    ] * 2


def test_a_changed_key_is_noticed(course, command):
    course.visible("total.py", "ANSWERS = {1: 'b'}")
    assert "2/2 checks" in command("list")[1]
    course.hidden("quiz.yaml", KEY.replace("answer: b", "answer: a"))
    assert "1/2 checks" in command("list")[1]


@pytest.mark.parametrize(
    ("questions", "key", "message"),
    [
        (QUESTIONS + "  answer: b", KEY, "line 7: unknown key `answer`"),
        (QUESTIONS * 2, KEY, "line 7: there is a question 1 already"),
        (QUESTIONS.replace("b: 0", "a: 0"), KEY, "line 5"),
        (QUESTIONS.replace("b: 0", "b:"), KEY, "`options` can't be"),
        ("number: 1", KEY, "expected a list"),
        (QUESTIONS, KEY.replace("answer: b", "answer: c"), "is `c`. Use one of: a, b"),
        (QUESTIONS, KEY.replace("    a:", "    c:"), "one explanation for each"),
        (QUESTIONS, KEY.replace("number: 1", "number: 2"), "has no question 2"),
        (QUESTIONS, None, "question 1 has no answer"),
    ],
)
def test_an_authors_slip_is_nobodys_score(course, questions, key, message):
    course.visible("quiz.yaml", questions)
    path = course.hidden("quiz.yaml", key or "")
    if key is None:
        path.unlink()
    with pytest.raises(ExerciseError, match=message):
        grade(course.exercise)


def test_an_older_exercises_own_quiz_yaml_is_no_quiz(course):
    course.visible("exercise.yaml", "title: Total\nfunction: total")
    course.only("- {name: One, input: {xs: [5]}, expect: 5}")
    assert course.verdicts(course.right) == ["passed"]


def test_a_quiz_needs_its_questions(course):
    (course.exercise / "quiz.yaml").unlink()
    with pytest.raises(ExerciseError, match=r"quiz\.yaml is missing"):
        grade(course.exercise)


def test_the_bundled_quiz_is_the_one_in_its_readme():
    exercise = load_exercise(ROOT / "exercises/knowledge_check")
    words = []
    for question in read_questions(exercise):
        options = [f"- {letter}. {text}" for letter, text in question.options.items()]
        words += " ".join([f"## {question.name}", question.text, *options]).split()
    readme = (exercise.folder / "README.md").read_text()
    assert readme[readme.index("## Question 1") :].split() == words
    assert [key.answer for key in read_keys(exercise).values()] == ["c", "a", "d"]
