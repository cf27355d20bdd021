"""Who is in the class for one run of `grade class`, which may reuse an earlier run's roster."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.lms.attempts import doubt_split_work
from grader.classroom.lms.download import find_students
from grader.classroom.lms.enrolment import enrol
from grader.classroom.lms.groups import GroupList, parse_groups
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.roster_file import read_list, read_roster, stored_roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.lms.uploads import find_lms_column
from grader.classroom.records import ExerciseInfo, FormerStudent, Student
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.submission.files import File

_NEWER_WORK = (
    "This work is newer than the worksheet, which has its time. Give a new one as --roster."
)


@dataclass(frozen=True)
class ClassList:
    """The roster, the groups and the LMS's column."""

    roster: Roster | None = None
    groups: GroupList | None = None
    column: str | None = None
    is_kept: bool = False  # the roster is an earlier run's
    former: tuple[FormerStudent, ...] = ()

    def students(self, exercise: Exercise, files: list[File]) -> list[Student]:
        """Return everyone in the download or on the roster, or nobody if the download is empty."""
        students = find_students(files, exercise.name, self.roster)
        for student in students:
            doubt_split_work(exercise, student)
        if students and self.roster:
            column = find_lms_column(self.roster, exercise.title, self.column)
            students = enrol(students, self.roster, column, self.groups)
        return sorted(students, key=lambda student: (student.key.casefold(), student.key))

    def doubt_times(
        self, works: Iterable[tuple[Student, str]], earlier: Iterable[tuple[Student, str]]
    ) -> None:
        """Doubt a kept roster's time for any work that has changed since that roster was given.

        Each student comes with a hash of their work, in this run and in the earlier one.
        """
        if not (self.is_kept and self.roster and SYSTEMS[self.roster.lms].lists_times):
            return
        before = {student.roster_id: (student, work) for student, work in earlier}
        for student, work in works:
            if student.roster_id and student.late is not None:
                former, former_work = before.get(student.roster_id, (student, work))
                if former_work != work or former.time_doubt == _NEWER_WORK:
                    student.time_doubt = _NEWER_WORK

    def notes(self) -> list[str]:
        """Return what to tell the instructor of the roster that was used."""
        if not (self.is_kept and self.roster):
            return []
        return [f"Used {self.roster.path.name} as it was when you last gave it as --roster."]


def read_class_list(
    title: str,
    roster_path: Path | None,
    groups_path: Path | None,
    column: str | None,
    earlier: ExerciseInfo | None,
) -> ClassList:
    """Read the files that the command names. For any that it doesn't, use the earlier run's.

    A UsageError also says so if the roster has no clear column for an exercise with this title.
    """
    kept = stored_roster(earlier) if earlier and not roster_path else None
    roster = read_roster(roster_path) if roster_path else kept
    if earlier and not roster_path:
        column = column or earlier.column
    find_lms_column(roster, title, column)
    groups = None
    if groups_path:
        if roster is None:
            raise UsageError("--groups needs --roster, to tell who the members are.")
        groups = parse_groups(read_list(groups_path), groups_path, roster)
    elif roster and earlier and earlier.groups:
        groups = parse_groups(earlier.groups, Path("the last run's --groups"), roster)
    return ClassList(roster, groups, column, is_kept=kept is not None)
