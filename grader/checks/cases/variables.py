"""Cases about a top-level name, after the file or notebook has run."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from grader.exercise import Amount, Exercise, Name, SubjectEntry
from grader.exercise.cases_file import unused_comparison
from grader.exercise.copies import is_handed_out
from grader.values import wire


class VariableEntry(SubjectEntry, frozen=True, kw_only=True):
    """An item of cases.yaml with the key `variable`."""

    variable: Name
    expect: Any
    tolerance: Amount | None = None
    any_order: bool | None = None
    compare: Name | None = None

    def problem(self) -> str | None:
        try:
            wire.flatten(self.expect)
        except wire.WireError as error:
            return f"a value {error}."
        return None

    def misfit(self, exercise: Exercise) -> str | None:
        return None if is_handed_out(exercise) else unused_comparison(self, exercise.settings)


@dataclass(frozen=True)
class VariableCase:
    """A case that reads a variable, and where it was written."""

    entry: VariableEntry  # with the exercise's defaults filled in
    hidden: bool
    place: str  # file and line


def variable_cases(exercise: Exercise) -> list[VariableCase]:
    """Return the visible and the hidden variable cases, in the order of their files."""
    settings, cases = exercise.settings, []
    for case in exercise.subject_cases:
        if isinstance(entry := case.entry, VariableEntry):
            any_order = settings.any_order if entry.any_order is None else entry.any_order
            entry = replace(entry, any_order=any_order, compare=entry.compare or settings.compare)
            cases.append(VariableCase(entry, case.hidden, case.place))
    return cases
