"""What a property knows as `solution` and `reference`."""

from typing import Any

from grader.errors import ExerciseError
from grader.sandbox.session import Session


class Solution:
    """Stands for a module behind the boundary."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._replacements: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_repr_")):
            raise AttributeError(name)
        return self._session.look_up(name)

    def __repr__(self) -> str:
        return "solution"

    def provide(self, **replacements: Any) -> None:
        """Replace provided names for the rest of this example. Functions run on our side."""
        loading = self._session.loading
        for name in replacements:
            if name not in loading.provided_names and not loading.fault:
                raise ExerciseError(f"provide({name}=...) needs `{name}` to be in provided.py.")
        self._replacements |= replacements
        self._session.reload(self._replacements)


def start_example(solution: Solution) -> None:
    """Undo what the last example provided. As a method, this would hide a student's name."""
    if solution._replacements:
        solution._replacements = {}
        solution._session.reload({})
    solution._session.calls.clear()
    solution._session.take_printed()


def replaced(solution: Solution) -> str | None:
    """Say in words what this example has provided, if anything."""
    parts = [
        f"{name} replaced by {value.__name__ if hasattr(value, '__name__') else 'another'}"
        for name, value in solution._replacements.items()
    ]
    return ", ".join(parts).replace("<lambda>", "another") or None
