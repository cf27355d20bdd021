"""The files of an imported exercise, and writing them into the course."""

import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grader.authoring.new import check_name
from grader.errors import UsageError
from grader.report import total
from grader.text import count

Files = dict[str, str | Path]  # each a text, or the file to copy

PARTS = "exercises", "hidden_tests", "solutions"


@dataclass(frozen=True)
class ManualQuestion:
    """A question whose written answer a person marks."""

    name: str
    points: float
    criterion: str
    found_by: str  # what `answer` is given: a cell's id, or some words of the prompt


@dataclass(frozen=True, kw_only=True)
class ImportedExercise:
    """The exercise that an assignment becomes."""

    files: Files  # by their paths in the course
    tests: str  # a sentence on what is graded automatically
    manual: list[ManualQuestion]
    notes: list[str]  # what could not be carried over
    has_reference: bool

    @property
    def summary(self) -> str:
        if not self.manual:
            return self.tests
        points = count(total(question.points for question in self.manual), "point")
        return (
            f"{self.tests} Left to a person: {count(len(self.manual), 'question')}, for {points}."
        )


def in_course(name: str, visible: Files, hidden: Files, solutions: Files) -> Files:
    """Return an exercise's files by their paths in the course, without the empty texts."""
    parts = zip(PARTS, (visible, hidden, solutions), strict=True)
    return {
        f"{top}/{name}/{key}": each for top, some in parts for key, each in some.items() if each
    }


def add_exercise(root: Path, name: str, make: Callable[[], ImportedExercise]) -> ImportedExercise:
    """Make the exercise `name`, and write it into the course at `root`. Nothing is overwritten."""
    check_name(name)
    for part in PARTS:
        if (folder := root / part / name).exists() or folder.is_symlink():
            raise UsageError(f"{folder} exists already. Choose another name, or remove it.")
    imported = make()
    _write(imported.files, root, name)
    return imported


def _write(files: Files, root: Path, name: str) -> None:
    """Write the files to a draft folder and move them in, so that a failure leaves no half."""
    with tempfile.TemporaryDirectory(dir=root, prefix=".importing-") as draft:
        for relative, content in files.items():
            path = Path(draft, relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, path)
            else:
                path.write_text(content, "utf-8", errors="backslashreplace")
        for part in Path(draft).iterdir():
            (root / part.name).mkdir(exist_ok=True)
            shutil.move(part / name, root / part.name / name)


def rubric_text(questions: list[ManualQuestion]) -> str:
    """Return the text of a rubric.py that has an item for each question."""
    items = ['"""The questions that a person marks."""\n\nfrom grader import check\n']
    for number, question in enumerate(questions, 1):
        items.append(
            f"@check(\n    points={question.points},\n"
            f"    question={_quoted(question.name)},\n"
            f"    criterion={_quoted(question.criterion)},\n)\n"
            f"def test_written_{number}(answer):\n"
            f'    ""{_quoted(question.name)}""\n'
            f"    return answer({_quoted(question.found_by)})\n"
        )
    return "\n\n".join(items)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
