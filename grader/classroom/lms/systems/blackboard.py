"""Blackboard: "Assignment File Download", and the Grade Center's "Work Offline" file."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from grader.classroom.cells import csv_bytes, inert
from grader.classroom.identity import LOGIN
from grader.classroom.lms.attempts import latest
from grader.classroom.lms.grades import GradeColumn, ImportRow, LmsColumn, Uploads, column_like
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems.base import Lms
from grader.classroom.records import Student
from grader.submission.files import File, Unusable
from grader.text import decode_utf8, shared_length

_ENTRY = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
# Not a calculated column ("up to 100"), nor one that takes letters or percentages.
_COLUMN = re.compile(r"(?i)(?P<name>.+) \[Total Pts: (?P<points>[\d.,]+)( Score| Text)?\] ?\|\d+")

# Each file comes with the name that it was given. The one without a name is the receipt.
Attempt = list[tuple[str, File]]


class Blackboard(Lms):
    """Blackboard Learn, which names each file after its student and the time of the attempt."""

    name = "blackboard"
    title = "Blackboard"
    id_titles = ("username",)
    id_kind = name
    roster_is_gradebook = True
    import_names = ("blackboard_import.csv",)

    def owns(self, entry: str) -> bool:
        return bool(_ENTRY.fullmatch(entry))

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
        attempts: dict[str, dict[str, Attempt]] = defaultdict(lambda: defaultdict(list))
        for file in files:
            if match := _ENTRY.fullmatch(file.parts[0]):
                attempts[match["who"]][match["time"]].append((match["file"] or "", file))
        # Titles and usernames can both hold underscores, so the title is what all names share.
        first, last = min(attempts, default=""), max(attempts, default="")
        shared = first[: shared_length(first, last)]
        title = shared[: shared.rfind("_") + 1]
        for who, by_time in attempts.items():
            yield latest([_student(who, title, time, each) for time, each in by_time.items()])

    def names_a_person(self, student: Student) -> bool:
        return bool(student.name)  # only a person's receipt is signed

    def is_its_header(self, titles: set[str]) -> bool:
        return "username" in titles and not {"student", "id"} <= titles  # those are Canvas's

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        return column_like(roster, _COLUMN, chosen or title, bool(chosen))

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        lines = [["Username", *(inert(column.target.title) for column in columns)]]
        lines += [[inert(row.student.lms_id), *row.cells] for row in rows]
        notes = [
            f"Blackboard will add {column.target.title!r} as a new column of text. To fill one "
            "that it has, give the Grade Center's download as --roster and name it with --column."
            for column in columns
            if not re.search(r"\|\d+$", column.target.title)
        ]
        content = codecs.BOM_UTF8 + csv_bytes(lines, quoted=True)
        return Uploads({self.import_names[0]: content}, notes)


def _student(who: str, title: str, time: str, attempt: Attempt) -> Student:
    receipt = "".join(_text(file) for given, file in attempt if not given)
    name, username = "", who.removeprefix(title)
    signed = re.match(r"Name: (.*) \((.+)\)", receipt)
    if signed and who.endswith(f"_{signed[2]}"):
        name, username = signed.groups()
    renamed = re.findall(r"Original filename: ([^/\\\r\n]+)\s+Filename: ([^\r\n]+)", receipt)
    originals = {stored: original for original, stored in renamed}
    handed_in = []
    for given, file in attempt:
        if given:
            stored, *inside = file.parts
            handed_in.append(file.at(originals.get(stored, given), *inside))
    day, clock = time[:10], time[11:].replace("-", ":")
    return Student(
        key=username,
        name=name,
        lms=Blackboard.name,
        lms_id=username,
        ids={LOGIN: username} if name else {},
        submitted=f"{day} {clock}",
        files=handed_in,
    )


def _text(receipt: File) -> str:
    with suppress(Unusable):
        if receipt.size < 10**6:
            return decode_utf8(receipt.read(), "replace")
    return ""
