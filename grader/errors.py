"""Faults that are not the student's. Each has its own status and exit code, and never a score."""


class GradeError(Exception):
    """Nothing could be graded. The message is for a person, and names the remedy."""

    status = "grader_error"
    exit_code = 3


class GraderError(GradeError):
    """The grader or the machine failed."""


class MachineError(GraderError):
    """The machine failed in a way that may pass, such as a kill or a full disk. Try again."""


class ExerciseError(GradeError):
    """The exercise is broken, and its author has to mend it."""

    status = "exercise_error"
    exit_code = 2


class UsageError(GradeError):
    """The command was given something that it can't use."""

    status = "usage_error"
    exit_code = 2


def how_to_install(extra: str) -> str:
    """The sentence that ends every message about a missing extra."""
    return f'Install the `{extra}` extra. In grade\'s folder, run: pip install ".[{extra}]"'
