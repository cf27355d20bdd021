"""Taking a hand-in. It is on the disk before anything is said of it."""

import re
from collections.abc import Iterable
from functools import partial

from grader.classroom.grading.own_work import attachments, read_work
from grader.classroom.records import Student
from grader.classroom.serve.course import ServedCourse, ServedExercise
from grader.classroom.serve.people import User
from grader.classroom.serve.queue import GradingQueue
from grader.classroom.serve.storage.hand_ins import Excuse, HandIn, HandIns, content_hash
from grader.classroom.storage.served import ServedState
from grader.errors import UsageError
from grader.storage import digest
from grader.submission.files import File, composed, is_clutter
from grader.text import printable

STUDENT_MB = 500  # for the whole term


def take_hand_in(
    course: ServedCourse,
    queue: GradingQueue,
    served: ServedExercise,
    user: User,
    uploads: Iterable[tuple[str, bytes]],
    arrived: int,
) -> tuple[HandIn, bool]:
    """Store and queue a hand-in, or raise a UsageError that says why it is refused.

    Return it, and whether it is new. The files of the student's last hand-in are that hand-in.
    """
    terms, hand_ins, account = course.terms(served, user), HandIns(course.database), user.account.id
    if refusal := terms.refusal([], arrived, is_free=True):
        raise UsageError(refusal)
    contents = _by_name(uploads)
    hashes = {name: content_hash(content) for name, content in contents.items()}
    work = _work_in(course, served, contents) or digest(sorted(hashes.items()))

    def has_same_files(other: HandIn) -> bool:
        is_renamed = other.work == work and sorted(other.hashes.values()) == sorted(hashes.values())
        return other.hashes == hashes or is_renamed

    with course.database.transaction():  # so two at once can't both take the last try
        own = hand_ins.of(served.name, account)
        if is_new := not (own and has_same_files(own[-1])):
            is_identical = any(each.work == work or has_same_files(each) for each in own)
            if refusal := terms.refusal(own, arrived, is_free=is_identical):
                raise UsageError(refusal)
            size = hand_ins.bytes_kept_for(account) + sum(map(len, contents.values()))
            if size > STUDENT_MB * 10**6:
                raise UsageError(f"Your hand-ins would come to over {STUDENT_MB} MB, the limit.")
            excuse: Excuse = "identical" if is_identical else ""
            own.append(hand_ins.add(served.name, account, arrived, contents, hashes, work, excuse))
    if is_new:
        ServedState(served.folder).fall_behind(str(own[-1].id))
    if is_new or queue.place(own[-1]) is not None:
        queue.add(own[-1])
    return own[-1], is_new


def _by_name(uploads: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    contents: dict[str, bytes] = {}
    for path, content in uploads:
        name = printable(composed(re.split(r"[/\\]", path)[-1])).replace("\n", " ")[-200:]
        if name and not is_clutter(name) and contents.setdefault(name, content) != content:
            raise UsageError(f"Two of the files are called {name}. Send one, or zip their folder.")
    if not contents:
        raise UsageError("No file came. Choose one.")
    return contents


def _work_in(course: ServedCourse, served: ServedExercise, contents: dict[str, bytes]) -> str:
    """Return a hash of all that is graded or marked, or "" if the exercise can't be read to tell.

    Raise a UsageError if the files hold no work for this exercise.
    """
    if (exercise := served.exercise.now()) is None:
        return ""
    files = [File((name,), len(it), partial(bytes, it)) for name, it in contents.items()]
    student = Student("", files=files)
    _, submission = read_work(exercise, student, others=course.served.keys() - {served.name})
    return digest(submission.key, sorted(attachments(exercise, student).values()))
