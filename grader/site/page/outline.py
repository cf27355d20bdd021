"""A course, read into what the templates draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

import msgspec

from grader.checks.quiz.questions import Key, QuizQuestion, read_keys, read_questions
from grader.course import list_exercises, load_exercise
from grader.errors import ExerciseError
from grader.exercise import Exercise, layout
from grader.exercise.copies import is_self_study
from grader.lessons.cards import read_cards
from grader.lessons.figure import LessonFigure
from grader.lessons.lesson import read_lesson
from grader.site.page.prose import Prose, ProseRenderer
from grader.site.page.workspace import Workspace, WorkspaceFile, read_workspace, reference_files
from grader.text import read_utf8

_CONTENTS = "#/"
_README = "README.md"

Addresses = Mapping[Path, str]


@dataclass(frozen=True)
class Reading:
    """A page that is only read: a lesson, or any further page."""

    kind: ClassVar[str] = "reading"
    address: str
    title: str
    parts: list[Prose | LessonFigure]


@dataclass(frozen=True)
class TaskPage:
    """An exercise's page."""

    kind: ClassVar[str] = "task"
    address: str
    title: str
    number: int
    lesson: Reading | None
    exercise: Exercise
    prose: Prose
    workspace: Workspace
    questions: list[QuizQuestion]
    keys: dict[int, Key]  # this and the reference are only for self-study
    reference: list[WorkspaceFile]

    @property
    def is_only_a_quiz(self) -> bool:
        has_code = self.exercise.functions or self.exercise.settings.classes or self.exercise.files
        return bool(self.questions) and not (has_code or self.exercise.is_script)

    @property
    def has_editor(self) -> bool:
        return bool(self.workspace.stubs) and not self.is_only_a_quiz


@dataclass(frozen=True)
class Outline:
    """The whole course, in the order of its contents page."""

    title: str
    introduction: Prose
    sequence: list[Reading | TaskPage]  # the lessons and exercises, in order
    further: list[Reading]
    cards: int
    is_self_study: bool

    @property
    def tasks(self) -> list[TaskPage]:
        return [page for page in self.sequence if isinstance(page, TaskPage)]

    @property
    def workspaces(self) -> Any:
        return msgspec.to_builtins([task.workspace for task in self.tasks])


def read_outline(root: Path) -> Outline:
    """Read the course in this folder, and render its Markdown."""
    root = root.resolve()
    exercises = [load_exercise(folder) for folder in list_exercises(root)]
    links = _addresses(root, exercises)
    sequence: list[Reading | TaskPage] = []
    lesson = None
    for number, exercise in enumerate(exercises, 1):
        if (exercise.folder / layout.LESSON).is_file():
            lesson = _lesson(exercise, links)
            sequence.append(lesson)
        sequence.append(_task(exercise, number, lesson, links))
    readme = root / "exercises" / _README
    introduction = ProseRenderer(readme, links).render(_markdown(readme))
    return Outline(
        title=introduction.title or root.name,
        introduction=introduction,
        sequence=sequence,
        further=[_further_page(path, links) for path in _further_pages(root, exercises)],
        cards=len(read_cards(root)) if (root / layout.CARDS).is_file() else 0,
        is_self_study=is_self_study(root),
    )


def _lesson(exercise: Exercise, links: Addresses) -> Reading:
    path = exercise.folder / layout.LESSON
    render = ProseRenderer(path, links).render
    parts = [render(p) if isinstance(p, str) else p for p in read_lesson(exercise.folder).parts]
    title = parts[0].title if parts and isinstance(parts[0], Prose) else ""
    return Reading(links[path], title or f"Before {exercise.title}", parts)


def _task(exercise: Exercise, number: int, lesson: Reading | None, links: Addresses) -> TaskPage:
    path = exercise.folder / _README
    text, questions = _markdown(path), read_questions(exercise)
    asked_by_the_form = [question.name for question in questions]
    shows_answers = is_self_study(exercise.root)
    return TaskPage(
        address=_address("exercise", exercise.name),
        title=exercise.title,
        number=number,
        lesson=lesson,
        exercise=exercise,
        prose=ProseRenderer(path, links).render(text, without=asked_by_the_form),
        workspace=read_workspace(exercise, text),
        questions=questions,
        keys=read_keys(exercise) if shows_answers else {},
        reference=reference_files(exercise) if shows_answers else [],
    )


def _further_page(path: Path, links: Addresses) -> Reading:
    prose = ProseRenderer(path, links).render(_markdown(path))
    return Reading(links[path], prose.title or path.stem, [prose])


def _markdown(path: Path) -> str:
    try:
        return read_utf8(path) if path.is_file() else ""
    except UnicodeDecodeError:
        shown = f"{path.parent.name}/{path.name}"
        raise ExerciseError(f"{shown} is not UTF-8 text. Save it as that.") from None


def _address(kind: str, name: str) -> str:
    return f"#/{kind}/{quote(name, safe='')}"


def _addresses(root: Path, exercises: list[Exercise]) -> dict[Path, str]:
    """Return the address on the site of each file that a link may lead to.

    A file without a page of its own leads to its exercise. Only `exercises/` can be reached.
    """
    top = root / "exercises"
    found = {top: _CONTENTS, top / _README: _CONTENTS}
    for exercise in exercises:
        paths = [exercise.folder, *layout.course_files(exercise.folder)]
        found |= dict.fromkeys(paths, _address("exercise", exercise.name))
        if (exercise.folder / layout.LESSON).is_file():
            found[exercise.folder / layout.LESSON] = _address("lesson", exercise.name)
    for path in _further_pages(root, exercises):
        found[path] = _address("page", path.relative_to(top).as_posix())
    return found


def _further_pages(root: Path, exercises: list[Exercise]) -> list[Path]:
    """Return the Markdown files that are no task, lesson, data or student's work."""
    top = root / "exercises"
    taken = {top / _README}
    for exercise in exercises:
        names = _README, layout.LESSON, *layout.declared_files(exercise), *exercise.data
        taken |= {exercise.folder / name for name in names}
    return [path for path in layout.course_files(top) if path.suffix == ".md" and path not in taken]
