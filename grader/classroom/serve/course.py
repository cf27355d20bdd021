"""The instructor's files as they are now. Each may be edited while the server runs."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from time import monotonic
from typing import Generic, TypeVar

from grader.classroom.identity import folded
from grader.classroom.lms.enrolment import fill_in
from grader.classroom.lms.grades import LmsColumn
from grader.classroom.marking.late_file import LATE_FILE, read_late_policy
from grader.classroom.marking.lateness import LatePolicy
from grader.classroom.marking.names import StudentNames
from grader.classroom.records import Student
from grader.classroom.serve.offers import SERVE_FILE, Offer, read_offers
from grader.classroom.serve.people import People, User, read_people, write_links
from grader.classroom.serve.storage.database import Database
from grader.classroom.serve.terms import Terms
from grader.classroom.storage.served import ServedState
from grader.classroom.term.sheets import is_class_folder
from grader.course import load_exercise
from grader.errors import GradeError, UsageError
from grader.exercise import Exercise
from grader.exercise.copies import is_handed_out
from grader.exercise.layout import course_files
from grader.storage import file_version
from grader.text import read_utf8

T = TypeVar("T")

COURSE_FOLDERS = "exercises", "hidden_tests", "solutions"

_RETRY_SECONDS = 2


class Followed(Generic[T]):
    """A value that is read again when its files change. A bad edit leaves the last good one."""

    def __init__(
        self,
        version: Callable[[], object],
        read: Callable[[], T],
        at_first: Callable[[], T] | None = None,
    ) -> None:
        """Read the value. This first time a problem is raised, unless `at_first` can give one."""
        self._version, self._read, self._lock = version, read, threading.Lock()
        self.version, self._read_at = version(), monotonic()
        try:
            self.last, self.problem = read(), ""
        except GradeError as error:
            if at_first is None:
                raise
            self.last, self.problem = at_first(), str(error)
        self.changes = 0

    def now(self) -> T:
        """Return the value, after a look at its files."""
        with self._lock:
            is_worth_retrying = self.problem and monotonic() - self._read_at > _RETRY_SECONDS
            if (version := self._version()) != self.version or is_worth_retrying:
                self.version, self._read_at = version, monotonic()
                try:
                    self.last, self.problem = self._read(), ""
                    self.changes += 1
                except (GradeError, OSError) as error:
                    self.problem = str(error)
            return self.last


@dataclass
class ServedExercise:
    """An exercise that serve.yaml lists, with its class folder and that folder's late.yaml."""

    name: str
    source: Path  # the exercise's own folder
    folder: Path
    exercise: Followed[Exercise | None]  # None if it has been broken ever since the start
    policy: Followed[LatePolicy]
    offer: Offer = field(default_factory=Offer)  # it stays when serve.yaml drops the exercise

    @property
    def title(self) -> str:
        return self.exercise.last.title if self.exercise.last else self.name

    @property
    def files(self) -> list[str]:
        """What the exercise asks for beside its main file."""
        return list(self.exercise.last.files) if self.exercise.last else []


class ServedCourse:
    """The course, the lists of people and serve.yaml. Making one raises what is wrong with them."""

    def __init__(
        self, root: Path, database: Database, roster: Path, staff: Path | None, running: ExitStack
    ) -> None:
        """Read the files. The class folders are held until `running` ends."""
        self._held = running.enter_context(ExitStack())
        self.root, self.database, self.out = root, database, database.path.parent
        self.lists = [roster, *([staff] if staff else [])]
        self.people = Followed(
            lambda: [file_version(path) for path in self.lists],
            partial(self._read_people, roster, staff),
        )
        self.served: dict[str, ServedExercise] = {}  # also those that serve.yaml has listed before
        self.offers = Followed(lambda: file_version(root / SERVE_FILE), self._read_offers)

    @cached_property
    def title(self) -> str:
        """The heading of exercises/README.md, or else the name of the course's folder."""
        readme = self.root / "exercises/README.md"
        heading = re.match(r"\s*# (.+)", read_utf8(readme, "replace") if readme.is_file() else "")
        return heading[1].strip() if heading else self.root.name

    def offered(self) -> dict[str, ServedExercise]:
        """Return the exercises that serve.yaml lists now, by their names."""
        return {name: self.served[name] for name in self.offers.now()}

    def terms(self, served: ServedExercise, user: User) -> Terms:
        """Return a student's terms for an exercise."""
        return Terms(served.offer, served.policy.now(), student_of(user, self.people.last))

    def problems(self) -> Iterator[str]:
        """Yield what is wrong with the instructor's files."""
        staff = {folded(user.name) for user in self.people.now().staff}
        offered = self.offered()
        unread = [self.people.problem, self.offers.problem]
        for name, served in offered.items():
            served.policy.now()
            unread.append(served.policy.problem)
            for marker in (each for each in served.offer.markers if folded(each) not in staff):
                yield f"{SERVE_FILE} has `{marker}` mark {name}, but --staff lists no such name."
        if self.people.last.has_own_due_times:
            yield f"The roster's due times are not used. Put each extension in its {LATE_FILE}."
        for problem in filter(None, unread):
            yield f"{problem}\nUntil that is mended, the last good version of the file is used."

    def _read_people(self, roster: Path, staff: Path | None) -> People:
        people = read_people(self.database, roster, staff)
        write_links(self.database, people)
        return people

    def _read_offers(self) -> dict[str, Offer]:
        offers = read_offers(self.root)
        served = {name: self.served.get(name) or self._serve(name) for name in offers}
        for name, offer in offers.items():
            served[name].offer = offer
        for name in [name for name in served if name not in self.served]:
            self._held.enter_context(ServedState(served[name].folder).claim(self.database.id))
            self.served = self.served | {name: served[name]}
        return offers

    def _serve(self, name: str) -> ServedExercise:
        source, folder = self.root / "exercises" / name, self.out / name
        is_ours = ServedState(folder).server == self.database.id
        if not is_ours and is_class_folder(folder):
            raise UsageError(
                f"{folder} holds grades that are not from {self.database.path}, and would be "
                "replaced. Restore that file, move the folder away or use another --out."
            )
        # A slip in one exercise must not keep a server from starting again in the middle of a term.
        exercise = Followed[Exercise | None](
            partial(_files_of, self.root, name),
            partial(load_exercise, source),
            at_first=(lambda: None) if is_ours else None,
        )
        if exercise.last and is_handed_out(exercise.last):
            raise UsageError("This is a copy for students. Serve the course's own repository.")
        policy = Followed(
            lambda: (file_version(folder / LATE_FILE), self.people.changes),
            partial(self._read_policy, folder),
        )
        return ServedExercise(name, source, folder, exercise, policy)

    def _read_policy(self, folder: Path) -> LatePolicy:
        people = self.people.last
        students = [student_of(user, people) for user in people.students]
        names = StudentNames([*students, *(each.student for each in people.former)], [], {})
        return read_late_policy(folder, names, students)


def student_of(user: User, people: People, column: LmsColumn | None = None) -> Student:
    """Return a student as a class folder knows them, with no work yet."""
    assert user.person
    student = Student(user.account.key)
    fill_in(student, user.person, people.roster, column)
    return student


def _files_of(root: Path, name: str) -> list[object]:
    paths = (path for part in COURSE_FOLDERS for path in course_files(root / part / name))
    return [(str(path.relative_to(root)), file_version(path)[:2]) for path in paths]
