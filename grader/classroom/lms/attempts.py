"""Choosing among one student's attempts. The latest is graded, and never mixed with another."""

import re
from posixpath import splitext

from grader.classroom.records import Student
from grader.exercise import Exercise
from grader.submission.archives import open_zips
from grader.submission.files import File, Unusable, is_named_for, listed, original_name
from grader.text import decode_utf8

_CODE = (".py", ".ipynb")


def latest(attempts: list[Student]) -> Student:
    """Return the latest of one student's attempts."""
    if len(attempts) == 1:
        return attempts[0]
    if not all(attempt.submitted for attempt in attempts):
        attempts[0].doubt = f"Which of {len(attempts)} attempts is the latest can't be told."
        return attempts[0]
    student = max(attempts, key=lambda attempt: attempt.submitted)
    student.notes.append(f"This is the latest of {len(attempts)} attempts.")
    student.earlier_files = [
        file for each in attempts if each is not student for file in each.files
    ]
    return student


def doubt_split_work(exercise: Exercise, student: Student) -> None:
    """Put a student in doubt if their latest attempt lacks a part that they handed in before."""
    if student.doubt or not student.earlier_files:
        return
    try:
        present = open_zips(student.files)
    except Unusable:  # grading will say why
        return
    names = set(map(_name, present))
    earlier = (member for file in student.earlier_files for member in _opened(file))
    lacking = [
        file for file in earlier if _name(file) not in names and _belongs(exercise, file, present)
    ]
    if lacking:
        student.doubt = (
            f"The work may be split over attempts: the latest lacks {listed(lacking)}. "
            "In the download, leave one attempt that has all the files."
        )


def _belongs(exercise: Exercise, earlier: File, present: list[File]) -> bool:
    """Return whether the exercise asks for an earlier file, or a present one uses it."""
    if is_named_for(exercise, earlier.parts[-1]) and _name(earlier).endswith(_CODE):
        code = [file for file in present if _name(file).endswith(_CODE)]
        return not any(is_named_for(exercise, file.parts[-1]) for file in code)
    if exercise.declares(original_name(earlier.parts[-1])):
        return True
    return any(_uses(file, earlier) for file in present)


def _uses(user: File, used: File) -> bool:
    """Return whether a file of code imports the other, or has its name in a string."""
    stem, suffix = splitext(_name(used))
    if not stem or not _name(user).endswith(_CODE):
        return False
    try:
        source = decode_utf8(user.read(), "replace").casefold()
    except Unusable:
        return False
    if suffix == ".py":
        lines = re.findall(r"\b(?:import|from)\b.*", source)
        return any(stem in re.findall(r"\w+", line) for line in lines)
    return stem + suffix in source


def _opened(file: File) -> list[File]:
    try:
        return open_zips([file])
    except Unusable:
        return []


def _name(file: File) -> str:
    return original_name(file.parts[-1]).casefold()
