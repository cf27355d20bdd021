"""An author's pytest and unittest files, run by real pytest in a checker.

kind            the engine's side
suite           the collected tests, in a checker, and whose fault a failure is
pytest_adapter  every use of pytest's private parts
names           what the suite's source says about the student's module
options         a test's points, hint and question
returning       keeping what a test returns
questions       tests that belong to a question of an otter assignment
gradescope/     a suite that was written for Gradescope: weights, partial credit and visibility
reruns          `runpy`, `importlib.reload` and a second import
processes       `subprocess`
command_line    which file a command means, and what is refused
patch_sync      what a test patches or changes in place, repeated for the student's code
"""

from msgspec import Struct

from grader.checks import CheckOptions


class ListedTest(Struct, frozen=True):
    """A collected test, as a checker tells the engine of it."""

    id: str
    name: str
    options: CheckOptions
