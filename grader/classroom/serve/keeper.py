"""Deciding when each class folder is written, and from which hand-ins."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from time import monotonic

from grader.classroom.lms.class_list import ClassList
from grader.classroom.lms.uploads import find_lms_column
from grader.classroom.marking.decisions import decisions_version
from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.classroom.serve.class_folder import FolderTask, write_folder
from grader.classroom.serve.course import ServedCourse, ServedExercise, student_of
from grader.classroom.serve.editions import Edition
from grader.classroom.serve.queue import GradingQueue, Lane
from grader.classroom.serve.storage.hand_ins import HandIn, HandIns
from grader.classroom.serve.terms import Terms
from grader.classroom.storage.reports import REPORTS_FILE
from grader.classroom.storage.served import ServedState
from grader.errors import GradeError
from grader.workers import WorkerPool, without_setup

_BUSY_SECONDS = 30  # between writings, while students are waiting for verdicts
_RETRY_SECONDS = 5
_REST = 3  # times as long as a writing took


@dataclass
class _Written:
    """What a class folder was last written from, and how that went."""

    results: object = None  # changes with all that decides which results it shows
    last: int = 0  # the id of the last hand-in that it has
    marks: object = None  # changes with marks.csv and late.yaml
    ended: float = -_BUSY_SECONDS
    rest: float = 0  # seconds until the next
    trouble: str = ""


class Keeper:
    """The one writer of the class folders."""

    def __init__(
        self,
        course: ServedCourse,
        queue: GradingQueue,
        model_is_set: bool,
        say: Callable[[str], None],
    ) -> None:
        self._course, self._queue, self._say = course, queue, say
        self._model_is_set = model_is_set
        self._writer = WorkerPool(without_setup(write_folder))
        self._written: dict[str, _Written] = defaultdict(_Written)

    def trouble(self, name: str) -> str:
        """Return why an exercise's folder can't be written, or "" if it can."""
        return self._written[name].trouble

    def catch_up(self, at_once: bool = False) -> None:
        """Write each folder that is behind. Unless `at_once`, grading comes first."""
        for served in self._course.served.values():
            written = self._written[served.name]
            rest = max(written.rest, _BUSY_SECONDS * bool(self._queue.lengths()[Lane.QUICK]))
            if not at_once and monotonic() - written.ended < rest:
                continue
            started = monotonic()
            try:
                if self._write(served, written):
                    written.trouble, written.rest = "", _REST * (monotonic() - started)
                    written.ended = monotonic()
            except (GradeError, OSError) as error:
                written.trouble = f"The files in {served.folder} are behind. {error}"
                written.ended, written.rest = monotonic(), _RETRY_SECONDS

    def close(self) -> None:
        """End the writing process."""
        self._writer.close()

    def _write(self, served: ServedExercise, written: _Written) -> bool:
        """Write a folder if it is behind and can catch up, and return whether it was written."""
        state, name = ServedState(served.folder), served.name
        causes = state.causes()  # first, so that all that is read below has them
        people = self._course.people
        people.now()
        self._course.offers.now()
        edition = self._queue.editions.now(name)
        chosen_by = state.late_policy_hash() if served.offer.counts == "best" else ""
        marks = decisions_version(served.folder)
        stored = self._queue.results[name]
        results = edition.started, stored, people.changes, served.offer, chosen_by
        has_reports = (served.folder / REPORTS_FILE).is_file()
        is_behind = results != written.results or not has_reports
        if is_behind and (graded := self._graded(name, edition)) is not None:
            notes = self._writer.do(self._task(served, edition, graded))
            written.results, written.last = results, graded[-1].id if graded else 0
        elif marks != written.marks and has_reports:
            notes = self._writer.do(served.folder)
        else:
            notes = None
        met = {cause for cause in causes if not cause.isdecimal() or int(cause) <= written.last}
        if results == written.results and (met or notes is not None):
            state.catch_up(met, chosen_by)
        written.marks = marks
        for note in notes or ():
            self._say(note)
        return notes is not None

    def _graded(self, name: str, edition: Edition) -> list[HandIn] | None:
        """Return the hand-ins up to the first that is waiting, or None during a regrade.

        So a folder shows the class as it was at one moment, and on one edition.
        """
        hand_ins = HandIns(self._course.database)
        with self._queue.editions.held(name) as present:
            if present is not edition or not edition.setup:
                return None
            if hand_ins.has_other_edition(name, edition.id):
                return None
            return list(takewhile(lambda each: each.status, hand_ins.of(name)))

    def _task(self, served: ServedExercise, edition: Edition, graded: list[HandIn]) -> FolderTask:
        assert edition.setup
        people, by_account = self._course.people.now(), defaultdict(list)
        for hand_in in graded:
            by_account[hand_in.account].append(hand_in)
        column = find_lms_column(people.roster, served.title, served.offer.column)
        policy, students = served.policy.now(), []
        for user in sorted(people.students, key=lambda user: user.account.key.casefold()):
            terms = Terms(served.offer, policy, student_of(user, people, column))
            students.append(_with_work(terms, by_account[user.account.id], edition.setup.max_score))
        listed = ClassList(people.roster, column=served.offer.column, former=tuple(people.former))
        return FolderTask(
            served.source,
            served.folder,
            edition.setup,
            listed,
            students,
            self._model_is_set,
        )


def _with_work(terms: Terms, own: Sequence[HandIn], out_of: float) -> tuple[Student, HandIn | None]:
    counting = terms.counting(own, out_of)
    if counting is None:
        return replace(terms.student, doubt=NOTHING_HANDED_IN), None
    student = terms.with_time(counting.arrived)
    if len(own) > 1:
        student.notes.append(f"This is hand-in {own.index(counting) + 1} of {len(own)}.")
    return student, counting
