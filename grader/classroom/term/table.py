"""gradebook.csv, and what the terminal says of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.term.people import Member
from grader.classroom.term.totals import MISSING, UNMATCHED, Part, Total, is_missing
from grader.text import count, first_few

_NAMED = 5  # students in one line


@dataclass(frozen=True)
class GradebookLine:
    """One student's line of the gradebook."""

    member: Member
    scores: dict[str, float | str]  # by the sheet's name: a score, or why there is none
    total: Total


def gradebook_csv(parts: Sequence[Part], lines: list[GradebookLine]) -> bytes:
    """Return gradebook.csv. Where an exercise has no final score, its cell says why."""
    header = ["student", "name", "lms_id", "email", "total_percent", "dropped", "note"]
    for part in parts:
        header += [f"{part.name} raw", f"{part.name} penalty", part.name]
    table = [list(map(inert, header))]
    for line in lines:
        student = line.member.student
        cells = [inert(cell) for cell in (student.key, student.name, student.lms_id, student.email)]
        cells += [number(line.total.percent), inert("; ".join(line.total.dropped))]
        cells.append(inert(" ".join(_notes(line))))
        for part in parts:
            row, final = line.member.rows.get(part.name), line.scores[part.name]
            raw, penalty = (row.final.raw, row.final.penalty) if row else (None, None)
            cells += [number(raw), "" if raw is None else number(penalty)]
            cells.append(final if isinstance(final, str) else number(final))
        table.append(cells)
    return csv_bytes(table)


def _notes(line: GradebookLine) -> Iterator[str]:
    if line.total.waits_for:
        yield f"The total waits for {', '.join(line.total.waits_for)}."
    if zeroed := _zeroed(line):
        yield f"Missing, and counted as 0: {', '.join(zeroed)}."
    if stale := _stale(line):
        yield f"Marks to confirm: {', '.join(stale)}."
    if untimed := _untimed(line):
        yield f"No penalty, as no time of handing in is known: {', '.join(untimed)}."
    if locked := _locked(line):
        yield f"The LMS may have another grade, which is locked: {', '.join(locked)}."
    if line.member.matched_by_name:
        keys = dict.fromkeys(row.student.key for row in line.member.rows.values())
        yield f"Matched by name: {', '.join(keys)}."
    yield from line.member.notes


def _zeroed(line: GradebookLine) -> list[str]:
    rows = line.member.rows
    missing = [name for name in line.scores if is_missing(rows.get(name))]
    return [name for name in missing if line.scores[name] == 0]


def _stale(line: GradebookLine) -> list[str]:
    return [name for name, row in line.member.rows.items() if row.final.stale]


def _locked(line: GradebookLine) -> list[str]:
    return [name for name, row in line.member.rows.items() if row.student.locked]


def _untimed(line: GradebookLine) -> list[str]:
    """Return the exercises that have a due time, and no word of when this student handed in."""
    return [name for name, row in line.member.rows.items() if row.final.is_untimed]


def summary_lines(parts: Sequence[Part], lines: list[GradebookLine]) -> Iterator[str]:
    """Yield the weights, who has no total and why, and what else to check."""
    totals = [line.total.percent for line in lines if line.total.percent is not None]
    mean = f" Mean {sum(totals) / len(totals):.1f}%." if totals else ""
    yield f"Totals for {len(totals)} of {count(len(lines), 'student')}.{mean}"
    whole = sum(part.weight for part in parts)
    shares = [f"{part.name} {100 * part.weight / whole:.3g}%" for part in parts]
    yield f"Weights: {', '.join(shares)}."

    waiting: dict[tuple[str, str], list[GradebookLine]] = defaultdict(list)
    for line in lines:
        for cause in line.total.waits_for.items():
            waiting[cause].append(line)
    if waiting:
        yield "No total yet:"
    for (name, why), waiters in sorted(waiting.items()):
        yield f"  {name}, {why}: {_who(waiters)}"
    if any(why == MISSING for _, why in waiting):
        yield "To count missing work as 0, pass --missing-as-zero."
    if any(why == UNMATCHED for _, why in waiting):
        yield (
            "Unmatched work may be anonymous, a group's, or under another name. Grade that "
            "exercise again with --roster, and for groups with --groups."
        )
    remarks = {
        "Missing work counts as 0 for": [line for line in lines if _zeroed(line)],
        "Marks to confirm": [line for line in lines if _stale(line)],
        "No penalty, as no time of handing in is known": [line for line in lines if _untimed(line)],
        "The LMS may have another grade, which is locked": [
            line for line in lines if _locked(line)
        ],
        "Absent from some folder, or under another name there": [
            line for line in lines if 0 < len(line.member.rows) < len(parts)
        ],
        "Matched by name alone": [line for line in lines if line.member.matched_by_name],
    }
    yield from (f"{remark}: {_who(who)}" for remark, who in remarks.items() if who)


def _who(lines: list[GradebookLine]) -> str:
    return first_few([line.member.student.key for line in lines], _NAMED)
