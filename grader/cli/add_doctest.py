"""`grade add-case --doctest`"""

from functools import partial

from grader.checks.doctests.entry import DoctestEntry
from grader.cli.adding import add_and_tell, refuse_other_options
from grader.course import load_exercise


def add_doctest_case(
    exercise: str, doctest: str, name: str, why: str, from_reference: bool, visible: bool
) -> int:
    from grader.authoring.add_doctest import add_doctest

    refuse_other_options(["doctest"], "--doctest")
    loaded = load_exercise(exercise)
    entry = DoctestEntry(name=name.strip(), why=why, doctest=doctest)
    add = partial(add_doctest, loaded, entry, hidden=not visible, from_reference=from_reference)
    return add_and_tell(loaded, add, from_reference, "each output")
