"""A graded class, opened from its folder. It needs no exercise and no download."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.classroom.cells import number
from grader.classroom.marking.decisions import Decisions, marks_lock
from grader.classroom.marking.final import GradebookRow
from grader.classroom.marking.marks import Mark
from grader.classroom.marking.names import BONUS, TOTAL
from grader.classroom.storage.reports import REPORTS_FILE, Reports, SubmissionResult, open_reports
from grader.errors import UsageError
from grader.report.code import Listing

GRADES_FILE = "grades.csv"


class MarkEditor:
    """The marks as they are while the lock is held. An item is a check's id, TOTAL or BONUS."""

    def __init__(self, decisions: Decisions, rows: list[GradebookRow], marker: str) -> None:
        self._decisions, self._marker = decisions, marker
        self._rows = {row.student.key: row for row in rows}
        self.has_changes = False

    def get(self, student: str, item: str) -> Mark | None:
        """Return the student's mark, or None if there are neither points nor a comment."""
        return self._decisions.mark(self._row(student), item)

    def set(self, student: str, item: str, points: str, comment: str, confirm: bool = True) -> None:
        """Give a mark. Bad points raise a UsageError.

        A stale mark that is given again is confirmed. Without `confirm` it is only put back.
        """
        self._decisions.set_mark(self._row(student), item, points, comment, confirm, self._marker)
        self.has_changes = True

    def confirm_all(self) -> None:
        """Give each stale mark again."""
        for student, row in self._rows.items():
            for item in (*(each.id for each in row.final.items), TOTAL, BONUS):
                if (mark := self.get(student, item)) and mark.stale:
                    self.set(student, item, number(mark.points), mark.comment)

    def _row(self, student: str) -> GradebookRow:
        if student not in self._rows:
            raise UsageError(f"There is no student `{student}` in this class.")
        return self._rows[student]


class ClassFolder:
    """The last run's reports, with the final grades that the instructor's files give them."""

    def __init__(self, path: Path, reports: Reports, restore: bool | None = None) -> None:
        self.path, self._reports = path, reports
        self.info = reports.info()
        self.rows = reports.rows()
        with marks_lock(path):
            decisions = self._decisions(restore)
        self._apply(decisions)

    def result(self, row: GradebookRow) -> SubmissionResult | None:
        """Return the whole report and the code, if the work was graded."""
        return self._reports.result(row.submission)

    def listings(self, row: GradebookRow) -> list[Listing]:
        """Return the student's code and text, even if they could not be graded."""
        result = self.result(row)
        return result.listings if result else self._reports.listings(row.work)

    @contextmanager
    def editing_marks(self, marker: str = "") -> Iterator[MarkEditor]:
        """Lock marks.csv, read it anew, and yield an editor that signs its marks as `marker`.

        All the changes are saved at the end of the block, or none if it raises.
        """
        with marks_lock(self.path):
            decisions = self._decisions()
            editor = MarkEditor(decisions, self.rows, marker)
            yield editor
            if editor.has_changes:
                decisions.save_marks()
        self._apply(decisions)

    def _decisions(self, restore: bool | None = None) -> Decisions:
        return Decisions(self.path, self.info, [row.student for row in self.rows], restore)

    def _apply(self, decisions: Decisions) -> None:
        self.rows = [decisions.apply(row) for row in self.rows]
        self.comments_so_far, self.marker_of = decisions.comments_so_far, decisions.marker_of
        self.departed = decisions.departed  # named in the instructor's files, and no longer here


def make_folder(out: Path, mode: int = 0o777) -> None:
    """Make the folder that --out names, unless it is there. Raise a UsageError if that fails."""
    try:
        out.mkdir(mode, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {out} can't be made: {error.strerror}.") from error


@contextmanager
def open_class(path: Path, restore: bool | None = None) -> Iterator[ClassFolder]:
    """Open a graded class's folder.

    Raise a UsageError if it is no such folder, or if marks.csv or late.yaml has a problem.
    Marks that have gone from marks.csv are one, unless `restore` says whether to put them back.
    """
    if not (path / REPORTS_FILE).is_file():
        if (path / GRADES_FILE).is_file():
            raise UsageError(
                f"{path} has no {REPORTS_FILE}, and so not the students' work. "
                f"Run `grade class` with `--out {path}` once more."
            )
        inside = sorted(path.glob(f"*/{REPORTS_FILE}"))
        meant = f"one exercise's, such as {inside[0].parent}" if inside else ""
        raise UsageError(
            f"{path} holds no graded class. Give {meant or 'the --out folder of `grade class`'}."
        )
    with open_reports(path) as reports:
        yield ClassFolder(path, reports, restore)
