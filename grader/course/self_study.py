"""Telling a self-study copy, which keeps nothing from its learner, from the course it came from."""

from pathlib import Path

from grader.course.exercise import Exercise

SELF_STUDY_FILE = ".self-study"  # in the copy's root


def is_self_study(root: Path) -> bool:
    return (root / SELF_STUDY_FILE).is_file()


def is_ordinary_copy(exercise: Exercise) -> bool:
    """Whether it was released without its secrets."""
    return exercise.is_students_copy and not is_self_study(exercise.root)


def is_handed_out(exercise: Exercise) -> bool:
    """Whether it is in a copy of either kind, where the stub's place holds a student's own work."""
    return exercise.is_students_copy or is_self_study(exercise.root)
