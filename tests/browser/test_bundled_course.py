"""Every bundled stub, reference and mistake gets the terminal's verdicts in a browser."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from benchmarks.browser import grade
from grader.course import list_exercises, load_exercise
from grader.engine.explain import ExplainOptions
from grader.local import open_grader
from grader.submission.reading import read_submission

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def page(opening, tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    for name in ("exercises", "hidden_tests", "solutions"):
        shutil.copytree(ROOT / name, course / name, ignore=shutil.ignore_patterns("__pycache__"))
    with opening(course) as opened, closing(opened):
        yield opened


def summary(report):
    """Not the messages: Python's own differ between its versions."""
    verdicts = [(check["name"], check["verdict"]) for check in report["checks"]]
    return report["score"], report["max_score"], report["passed"], report["mistake"], verdicts


@pytest.mark.parametrize("folder", list_exercises(ROOT), ids=lambda folder: folder.name)
def test_the_same_verdicts(page, folder, subtests):
    exercise = load_exercise(folder)
    answers = [exercise.starter, exercise.reference, *exercise.accepted, *exercise.mistakes]
    with open_grader(exercise) as grader:
        for path in answers:
            submission = read_submission(exercise, path)
            native = grader.grade(submission, explaining=ExplainOptions(rerun=False)).report
            files = {exercise.stub.name: submission.source} | submission.files
            texts = {name: content.decode() for name, content in files.items()}
            answer = grade(page, exercise.name, texts, rerun=False)
            with subtests.test(path.name):
                assert "report" in answer, answer["message"]
                assert summary(answer["report"]) == summary(json.loads(msgspec.json.encode(native)))
