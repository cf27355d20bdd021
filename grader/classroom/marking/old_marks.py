"""The marks that version 0.1.0 last applied. It kept no history, but showed them in results/."""

from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom.marking.given_on import GivenOn
from grader.classroom.marking.marks import Mark, Place


class _Item(Struct):
    points: int | float | None  # 2 and 2.0 have different hashes
    comment: str


class _Final(Struct):
    raw_score: int | float | None
    comment: str
    marks: list[_Item]
    marked_by_model: list[str] | None = None  # only in later versions


class _Result(Struct):
    final: _Final


def old_marks(folder: Path, given_on: GivenOn) -> dict[Place, Mark]:
    """Return the marks that a student's result shows, and whose hashes `given_on` has."""
    found: dict[Place, Mark] = {}
    for student in given_on.stamps:
        try:
            content = (folder / f"results/{student}.json").read_bytes()
            final = msgspec.json.decode(content, type=_Result).final
        except (OSError, ValueError, msgspec.DecodeError):
            continue
        if final.marked_by_model is None:
            items = [Mark(item.points, item.comment) for item in final.marks]
            totals = Mark(final.raw_score, final.comment), Mark(None, final.comment)
            found |= given_on.places_of(student, [*items, *totals])
    return found
