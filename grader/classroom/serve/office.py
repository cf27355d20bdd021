"""The running parts of a server, which its pages and its main loop share."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from grader.classroom.serve.course import ServedCourse
from grader.classroom.serve.keeper import Keeper
from grader.classroom.serve.queue import GradingQueue
from grader.classroom.serve.storage.hand_ins import HandIns
from grader.classroom.serve.storage.marking import ReviewRequests
from grader.text import first_few


@dataclass(frozen=True)
class Office:
    """The course, its queue, and the writer of its class folders."""

    course: ServedCourse
    queue: GradingQueue
    keeper: Keeper
    changes: list[str]  # how its options differ from those of the last start

    @property
    def hand_ins(self) -> HandIns:
        return HandIns(self.course.database)

    @property
    def requests(self) -> ReviewRequests:
        return ReviewRequests(self.course.database)

    def now(self) -> int:
        """Return the present second."""
        return int(time.time())

    def problems(self) -> Iterator[str]:
        """Yield all that the instructor should mend. It may name students and quote checks."""
        yield from self.course.problems()
        yield from filter(None, [self.queue.trouble])
        for name in self.course.offered():
            edition = self.queue.editions.latest.get(name)
            if edition and edition.error:
                yield f"{name} can't be graded. Its hand-ins are kept, for free.\n{edition.error}"
            yield from filter(None, [self.keeper.trouble(name)])
            yield from self._ungraded(name)

    def _ungraded(self, name: str) -> Iterator[str]:
        people, have_work = self.course.people.last, self.hand_ins.accounts_with_work(name)
        if gone := [account.key for account in people.departed if account.id in have_work]:
            yield f"Work for {name} has no grade, as the roster has lost {first_few(gone, 5)}."
        faults = self.hand_ins.unscored(name)
        if faults and (result := self.hand_ins.result(faults[0].id)):
            yield f"Hand-ins for {name} that have no score: {len(faults)}. The first: {result.note}"
