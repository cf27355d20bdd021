"""Telling whose each file is, from the names that an LMS or an instructor gave them."""

import re

from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems import PLAIN, SYSTEMS
from grader.classroom.lms.systems.base import Lms
from grader.classroom.records import Student
from grader.submission.files import File

# What a download may hold at its top that is no student's work.
_NOBODYS = {"index.html", "submission_metadata.yml", "provided.py", ""}


def find_students(
    files: list[File], exercise_name: str, roster: Roster | None = None
) -> list[Student]:
    """Return everyone who has something in the download, each with the files of one attempt."""
    files = _unwrapped(files, exercise_name)
    lms = _lms_of(files)
    named, others = [], []
    for file in files:
        if lms.owns(file.parts[0]):
            named.append(file)
        elif file.path not in _NOBODYS:
            others.append(file)
    students: dict[str, Student] = {}
    for found in (*lms.students(named, roster), *PLAIN.students(others, roster)):
        student = students.setdefault(found.key, found)
        if student is not found:
            student.files += found.files
            student.late = student.late or found.late
            student.attachment = student.attachment or found.attachment
    for key, student in students.items():
        # The stem is the student, so only a person can say whether this is a second attempt.
        first = earlier_key(key)
        if first != key and first in students:
            student.notes.append(f"This may be another attempt by {first}.")
            if key.endswith(")"):  # `ada-1` may well be a name, but `ada (1)` is not
                student.doubt = students[first].doubt = (
                    f"{first} and {key} may be two attempts by one student. Remove or rename one."
                )
    return list(students.values())


def earlier_key(key: str) -> str:
    """Return a key without what a browser or a file manager adds to a name that is taken."""
    return re.sub(r" ?\(\d+\)$|-\d$", "", key)


def _unwrapped(files: list[File], exercise_name: str) -> list[File]:
    """Look through folders that wrap the whole class, but not into a lone student's folder."""
    in_a_copy = ("exercises", exercise_name, "exercise.yaml")
    inner = files
    while len({file.parts[0] for file in inner}) == 1 and _lms_of(inner) is PLAIN:
        if any(len(file.parts) == 1 for file in inner):
            return files
        if any(file.parts[1:] == in_a_copy for file in inner):
            return inner
        inner = [file.at(*file.parts[1:]) for file in inner]
    own_files = f"{exercise_name}.py", f"{exercise_name}.ipynb"
    is_one_student = any(file.path in own_files for file in inner)
    return files if is_one_student else inner


def _lms_of(files: list[File]) -> Lms:
    """Return the LMS that named these files.

    Over half of the names must agree: one `ada_2026_01_final.py` doesn't make a Canvas download.
    """
    names = {file.parts[0] for file in files if file.path not in _NOBODYS}
    for lms in SYSTEMS.values():
        if 2 * sum(map(lms.owns, names)) > len(names):
            return lms
    return PLAIN
