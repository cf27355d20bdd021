"""A student's total over several exercises. Nothing that is unknown ever counts as zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import NOTHING_HANDED_IN, is_excusal
from grader.report import total

MISSING, EXCUSED, UNMATCHED = "missing", "excused", "unmatched"
GRADED_IN_LMS, NO_LONGER_EXCUSED = "graded in the LMS", "no longer excused"


@dataclass(frozen=True)
class Part:
    """What one exercise counts for."""

    name: str
    out_of: float
    weight: float
    may_be_dropped: bool = True


@dataclass(frozen=True)
class Total:
    """A student's total over the exercises."""

    percent: float | None  # None while it waits for something, or if nothing counts
    dropped: list[str] = field(default_factory=list)
    waits_for: dict[str, str] = field(default_factory=dict)  # why each such exercise has no score


def score_or_reason(
    row: GradebookRow | None, missing_as_zero: bool, in_lms: str = ""
) -> float | str:
    """Return the final score, or a word for why there is none.

    `in_lms` is what the LMS's gradebook has for this student and exercise.
    """
    if is_excusal(in_lms):
        return EXCUSED
    if row and row.student.excused:
        return NO_LONGER_EXCUSED
    if row and row.final.score is not None:
        return row.final.score
    if row and not is_missing(row):
        return row.final.state.replace("_", " ")
    if in_lms.strip("0.,-"):  # as for work on paper, whose grade a zero would replace
        return GRADED_IN_LMS
    return 0 if missing_as_zero else MISSING


def is_missing(row: GradebookRow | None) -> bool:
    """Return whether the class folder has neither work nor a score for a student."""
    return row is None or (
        row.final.state == "not_graded" and row.note.startswith(NOTHING_HANDED_IN)
    )


def weighted_total(
    scores: Mapping[str, float | str], parts: Sequence[Part], drop_lowest: int
) -> Total:
    """Add up a student's scores by their weights, after dropping the lowest.

    An excused exercise counts for nothing, and uses up no drop. One score is always kept.
    """
    shares, waits_for = {}, {}
    for part in parts:
        score = scores[part.name]
        if not part.weight or score == EXCUSED:
            continue
        if isinstance(score, str):
            waits_for[part.name] = score
        else:
            shares[part] = total([score / part.out_of])
    if waits_for or not shares:
        return Total(None, waits_for=waits_for)
    droppable = [part for part in shares if part.may_be_dropped]
    droppable.sort(key=lambda part: (shares[part], -part.weight))
    dropped = droppable[: min(drop_lowest, len(shares) - 1)]
    kept = [part for part in shares if part not in dropped]
    earned = sum(shares[part] * part.weight for part in kept)
    percent = 100 * earned / sum(part.weight for part in kept)
    return Total(total([round(percent, 4)]), dropped=[part.name for part in dropped])
