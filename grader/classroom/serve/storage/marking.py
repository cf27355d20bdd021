"""The tables for markers: students' requests to look again, and who is to mark whom."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grader.classroom.serve.storage.database import Database
from grader.errors import UsageError


class ReviewRequest(NamedTuple):
    """A student's request that one item be looked at again. It is open until it has an answer."""

    id: int
    exercise: str
    account: int
    item: str  # a check's id, or TOTAL
    item_name: str
    reason: str
    asked: int
    answer: str
    answered_by: str


class ReviewRequests:
    """Every request of the term."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, exercise: str) -> list[ReviewRequest]:
        """Return an exercise's requests, the oldest first."""
        rows = self._database.rows(
            "SELECT * FROM requests WHERE exercise = ? ORDER BY id", exercise
        )
        return [ReviewRequest(*row) for row in rows]

    def ask(self, exercise: str, account: int, item: str, name: str, reason: str, now: int) -> None:
        """Store a request. Raise a UsageError if the student has an open one for this item."""
        with self._database.transaction():
            if any(
                (it.account, it.item, it.answer) == (account, item, "") for it in self.of(exercise)
            ):
                raise UsageError("You have asked about this item already. Wait for the answer.")
            insert = "INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, ?, ?, '', '')"
            self._database.write(insert, exercise, account, item, name, reason, now)

    def answer(self, exercise: str, id: int, answer: str, marker: str) -> None:
        """Close a request. Raise a UsageError if another marker was first."""
        with self._database.transaction():
            if not any((each.id, each.answer) == (id, "") for each in self.of(exercise)):
                raise UsageError("This request has been answered already, so yours was not sent.")
            change = "UPDATE requests SET answer = ?, answered_by = ? WHERE id = ?"
            self._database.write(change, answer, marker, id)


def split_class(
    database: Database, exercise: str, students: list[str], markers: Sequence[str]
) -> dict[str, str]:
    """Return each student's marker. Shares are even, and a student moves only to keep them so."""
    if not markers:
        return {}
    with database.transaction():
        query = "SELECT student, marker FROM shares WHERE exercise = ?"
        before: dict[str, str] = dict(database.rows(query, exercise))
        most, shares = math.ceil(len(students) / len(markers)), {}
        loads = Counter(dict.fromkeys(markers, 0))
        # In the roster's order, a share would tell whose work a pseudonym stands for.
        shuffled = random.sample(students, len(students))
        for student in shuffled:
            if (marker := before.get(student, "")) in markers and loads[marker] < most:
                shares[student] = marker
                loads[marker] += 1
        for student in (each for each in shuffled if each not in shares):
            shares[student] = marker = min(markers, key=loads.__getitem__)
            loads[marker] += 1
            database.write("REPLACE INTO shares VALUES (?, ?, ?)", exercise, student, marker)
    return shares
