"""Writing an exercise's class folder from the stored results, in a process of its own.

It is `grade class` with workers that have their answers ready, so no student's code runs here.
"""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from grader.classroom.grading.grade import ClassOptions, grade_students
from grader.classroom.grading.messages import Graded, GradingTask, Setup, Workers
from grader.classroom.lms.class_list import ClassList
from grader.classroom.outputs.output import write_outputs
from grader.classroom.records import Student
from grader.classroom.serve.storage.database import open_database
from grader.classroom.serve.storage.hand_ins import HandIn, HandIns
from grader.classroom.storage.folder import open_class
from grader.course import load_exercise
from grader.errors import GraderError

T = TypeVar("T")


@dataclass(frozen=True)
class FolderTask:
    """All that a class folder is to show."""

    exercise: Path
    folder: Path
    setup: Setup
    listed: ClassList
    students: list[tuple[Student, HandIn | None]]  # each with the hand-in that counts
    model_is_set: bool


def write_folder(task: FolderTask | Path) -> list[str]:
    """Write a class folder, and return the notes on files that were kept aside.

    Given only its path, apply its marks.csv and late.yaml to the results that it has.
    """
    if isinstance(task, Path):
        with open_class(task) as graded:
            return write_outputs(graded).copies
    with open_database(task.folder.parent) as database:
        hand_ins, graded_as = HandIns(database), {}
        # Where two students have one submission, a result with a score stands for both.
        for student, hand_in in sorted(task.students, key=lambda pair: _has_score(pair[1])):
            if hand_in:
                student.files = hand_ins.files(hand_in)
                graded_as[hand_ins.submission_key(hand_in)] = hand_in.id

        def stored(asked: GradingTask) -> Graded:
            if result := hand_ins.result(graded_as.get(asked.submission.key, 0)):
                return result
            raise GraderError("The exercise has changed, and its hand-ins are to be graded again.")

        workers = Workers(1, task.setup, _at_once(stored), _at_once(lambda each: each.draw()))
        return grade_students(
            load_exercise(task.exercise),
            [student for student, _ in task.students],
            task.listed,
            nullcontext(workers),
            ClassOptions(database.path, task.folder, model_is_set=task.model_is_set),
        ).written.copies


def _has_score(hand_in: HandIn | None) -> bool:
    return hand_in is not None and hand_in.score is not None


def _at_once(do: Callable[..., T]) -> Callable[..., Future[T]]:
    def submit(task: object) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(do(task))
        return future

    return submit
