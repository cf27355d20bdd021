"""What each exercise counts for, from the command's options."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from grader.classroom.term.sheets import GradeSheet
from grader.classroom.term.totals import Part
from grader.errors import UsageError

_WEIGHT = re.compile(r"(?P<pattern>.+)=\s*(?P<weight>\d{1,9}([.,]\d+)?)\s*%?")


def parts_of(
    sheets: Sequence[GradeSheet], weights: Sequence[str], never_drop: Sequence[str]
) -> list[Part]:
    """Return what each exercise counts for.

    With no weights, an exercise counts by its points. Otherwise each needs one.
    """
    given = _given_weights(sheets, weights)
    if weights and (lacking := [sheet.name for sheet in sheets if sheet.name not in given]):
        raise UsageError(
            f"There is no weight for {', '.join(lacking)}. Give each exercise one, or put "
            "`--weight '*=1'` before the others."
        )
    kept = {name for pattern in never_drop for name in _called(sheets, pattern)}
    parts = []
    for sheet in sheets:
        out_of = sheet.info.max_score
        weight = given.get(sheet.name, out_of)
        if weight and not out_of:
            raise UsageError(f"{sheet.name} has no points, so its weight must be 0.")
        parts.append(Part(sheet.name, out_of, weight, may_be_dropped=sheet.name not in kept))
    if not any(part.weight for part in parts):
        raise UsageError("No exercise has a weight above 0, so there is nothing to add up.")
    return parts


def _given_weights(sheets: Sequence[GradeSheet], weights: Sequence[str]) -> dict[str, float]:
    given = {}
    for text in weights:
        if not (match := _WEIGHT.fullmatch(text)):
            raise UsageError(f"`--weight {text}` is not like `--weight {sheets[0].name}=2`.")
        for name in _called(sheets, match["pattern"].strip()):
            given[name] = float(match["weight"].replace(",", "."))
    return given


def _called(sheets: Sequence[GradeSheet], pattern: str) -> list[str]:
    """Return the sheets whose name or folder fits the pattern, in which `*` stands for anything."""
    found = []
    for sheet in sheets:
        names = sheet.name, sheet.path.name, str(sheet.path)
        if any(name == pattern or fnmatchcase(name, pattern) for name in names):
            found.append(sheet.name)
    if not found:
        known = ", ".join(sheet.name for sheet in sheets)
        raise UsageError(f"No exercise is called `{pattern}`. There are: {known}.")
    return found
