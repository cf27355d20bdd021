"""The `student_tests` setting: the name of a test file that students hand in."""

from collections.abc import Iterator

from grader.exercise import Exercise
from grader.exercise.layout import AUTHORS_MODULES


def tests_name_problems(exercise: Exercise) -> Iterator[str]:
    name = exercise.settings.student_tests
    if name is None:
        return
    if name == exercise.stub.name:
        yield (
            f"`student_tests` can't be {name}, which is the code under test. "
            "Name the exercise after the module that the tests import."
        )
    elif name in AUTHORS_MODULES or not (name.endswith(".py") and name[:-3].isidentifier()):
        yield f"write `student_tests` as the name of a test file, such as test_{exercise.name}.py."
