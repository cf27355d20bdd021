"""What the source of a suite says, if it was written for Gradescope. It is read, and not run.

reading.py    which files are of such a suite, and their decorators
problems.py   decorators and settings that would have no effect
splitting.py  its files without the tests that Gradescope hides, as students get them

`checks/suites/gradescope/` runs such a suite.
"""

from grader.exercise import Exercise, layout

LIBRARY = b"autograder_utils"  # in `gradescope_utils`, or on its own in older courses


def uses_gradescope(exercise: Exercise, hidden: bool) -> bool:
    """Whether any file in one folder of checks imports gradescope-utils."""
    paths = layout.modules_of_checks(exercise, hidden).values()
    return any(path.is_file() and LIBRARY in path.read_bytes() for path in paths)
