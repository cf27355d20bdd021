"""The child's half of keeping an array or a frame alike with the copy that a check was given."""

from typing import Any

from grader.sandbox.objects.operations import snapshot
from grader.sandbox.objects.shared_values import Changes, SharedValues

last_result: list[Any] = [None]  # of any operation
_values = SharedValues(snapshot)


def share_result() -> int:
    """Gives the number under which the last operation's value is kept alike."""
    number = _values.number_of(last_result[0])
    _values.add(number, last_result[0])
    return number


def exchange(changes: Changes) -> Changes:
    """Make the check's changes, and give the student's own."""
    _values.apply(changes)
    return _values.take_changes()
