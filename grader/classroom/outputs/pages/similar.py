"""similar.html: each pair of similar submissions, side by side. It needs the extra `similar`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from grader.classroom.analysis.similar import Code, Match, handed_out, most_authors, similar_pairs
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.pages import template
from grader.classroom.storage.folder import ClassFolder
from grader.exercise import Exercise
from grader.report.code import listing_html

SIMILAR_FILE = "similar.html"
_DRAWN = 100  # pairs. The rest are only listed


@dataclass(frozen=True)
class _Side:
    """One student or group of a pair."""

    rows: list[GradebookRow]
    code: Code
    lines: list[set[int]]

    @property
    def alike(self) -> int:
        return sum(map(len, self.lines))

    def html(self) -> Markup:
        """Draw the files and cells that have lines in common with the other side."""
        marked = zip(self.code, self.lines, strict=True)
        return Markup().join(listing_html(listing, lines) for listing, lines in marked if lines)


def similar_page(exercise: Exercise, folder: ClassFolder) -> tuple[int, Iterator[bytes]]:
    """Return how many similar pairs there are, and the page in pieces."""
    rows_of: dict[str, list[GradebookRow]] = defaultdict(list)
    for row in folder.rows:
        if row.work:
            group = row.student.group
            rows_of[f"group {group}" if group else f"student {row.student.key}"].append(row)
    code = {author: tuple(folder.listings(rows[0])) for author, rows in rows_of.items()}
    code = {author: work for author, work in code.items() if any(each.is_python for each in work)}

    def side(match: Match) -> _Side:
        return _Side(rows_of[match.author], code[match.author], match.lines)

    pairs = similar_pairs(code, handed_out(exercise))
    pieces = template("similar.html").generate(
        title=f"Similar work: {exercise.title}",
        pairs=[(side(pair.first), side(pair.second)) for pair in pairs],
        drawn=_DRAWN,
        compared=len(code),
        most_authors=most_authors(len(code)),
    )
    return len(pairs), map(str.encode, pieces)
