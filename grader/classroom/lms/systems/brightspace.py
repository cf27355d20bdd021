"""Brightspace: an assignment's download, and the gradebook's export and import."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.identity import Candidates
from grader.classroom.lms.attempts import latest
from grader.classroom.lms.grades import GradeColumn, ImportRow, LmsColumn, Uploads, column_like
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import Lms, local_time
from grader.classroom.records import Student
from grader.submission.files import File

# A name may hold " - " too, so the time is the next field with a year in it.
_FIELD = r"((?! - ).)*?"
_ENTRY = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - "
    rf"(?P<time>{_FIELD}\b20\d\d\b{_FIELD})( - (?P<file>.+)|\.zip)?"
)
_COLUMN = re.compile(r"(?i)(?P<name>.+) Points Grade( <Numeric MaxPoints:(?P<points>[\d.,]+).*>)?")
_IDS = ("OrgDefinedId", "Username")
_USER = "brightspace user"  # the kind of id in a download
_LAST = "End-of-Line Indicator"


class Brightspace(Lms):
    """D2L Brightspace, whose download and roster have no id in common."""

    name = "brightspace"
    title = "Brightspace"
    id_titles = _IDS
    id_kind = name
    roster_is_gradebook = True
    import_names = ("brightspace_import.csv",)
    surplus_note = 'Brightspace counts only the maximum, unless the item has "Can Exceed" on.'

    def owns(self, entry: str) -> bool:
        return bool(_ENTRY.fullmatch(entry))

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
        attempts: dict[str, dict[str, Student]] = defaultdict(dict)
        for file in files:
            if match := _ENTRY.fullmatch(file.parts[0]):
                # The id tells namesakes apart, but no export or import has it.
                attempt = Student(
                    key=f"{match['name']}_{match['id']}",
                    name=match["name"],
                    lms=self.name,
                    ids={_USER: match["id"]},
                    submitted=local_time(match["time"]),
                )
                attempt = attempts[match["id"]].setdefault(match["time"], attempt)
                inside = file.parts[1:]
                parts = (match["file"], *inside) if match["file"] else (inside or file.parts)
                attempt.files.append(file.at(*parts))
        for by_time in attempts.values():
            yield latest(list(by_time.values()))

    def match_own(self, students: list[Student], roster: Roster) -> dict[str, Candidates[Person]]:
        return {}  # by name, like any other download

    def is_its_header(self, titles: set[str]) -> bool:
        return "orgdefinedid" in titles or {"username", _LAST.casefold()} <= titles

    def id_in(self, cell: str) -> str:
        return cell.removeprefix("#")

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        return column_like(roster, _COLUMN, chosen or title, bool(chosen))

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        if roster is None:
            advice = (
                "To get a file that Brightspace imports, give its export of grades as --roster."
            )
            return Uploads(notes=[advice])
        ids = [title for title in _IDS if roster.column(title) is not None]
        people = {person.id: person for person in roster.people}
        lines = [[*ids, *(inert(_title(column.target)) for column in columns), _LAST]]
        for row in rows:
            who = [roster.value(people[row.student.lms_id], title) for title in ids]
            lines.append([*map(inert, who), *row.cells, "#"])
        notes = [
            f"{roster.path} gives no points for {column.target.title!r}. "
            f"In Brightspace, make it a numeric item out of {number(column.max_score)}."
            for column in columns
            if not column.target.points
        ]
        return Uploads({self.import_names[0]: csv_bytes(lines)}, notes)


def _title(column: LmsColumn) -> str:
    return column.title if _COLUMN.fullmatch(column.title) else f"{column.title} Points Grade"
