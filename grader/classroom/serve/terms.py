"""One student's terms for one exercise. Nothing here reads a file or a clock.

Times are whole seconds since 1970. A hand-in is judged by when it arrived.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Literal

from grader.classroom.marking.lateness import Lateness, LatePolicy, assess_lateness
from grader.classroom.records import Student
from grader.classroom.serve.offers import Offer
from grader.classroom.serve.storage.hand_ins import HandIn
from grader.report import total


@dataclass(frozen=True)
class Terms:
    """What serve.yaml and late.yaml say together, for one student."""

    offer: Offer
    policy: LatePolicy
    student: Student

    @property
    def zone(self) -> tzinfo:
        """The zone in which days begin, and times are shown."""
        return self.offer.zone or self.policy.zone

    @property
    def due(self) -> float | None:
        """The last second before work is late, with any extension."""
        if self.policy.due is None:
            return None
        extension = self.policy.extensions.get(self.student.key)
        times = [self.policy.due, *([extension] if isinstance(extension, datetime) else [])]
        return max(each.timestamp() for each in times)

    @property
    def closes(self) -> float | None:
        """The last second for a hand-in. An extension moves it as far as it moves the due time."""
        if self.offer.closes is None:
            return None
        closes = self.offer.closes.timestamp()
        if self.due and self.policy.due and (gained := self.due - self.policy.due.timestamp()):
            return max(closes + gained, self.due)
        return closes

    def is_yet_to_open(self, now: int) -> bool:
        return self.offer.opens is not None and now < self.offer.opens.timestamp()

    def is_closed(self, now: int) -> bool:
        return self.closes is not None and now > self.closes

    def shown_of_hidden(self, now: int) -> Literal["verdicts", "score", "nothing"]:
        """Return how much of the hidden checks the student may see."""
        return "verdicts" if self.is_closed(now) else self.offer.hidden

    def shows_marks(self, now: int) -> bool:
        """Return whether the student may read their marks, which come with every verdict."""
        published = self.offer.published
        is_published = published is not None and now >= published.timestamp()
        return is_published and self.shown_of_hidden(now) == "verdicts"

    def tries_left(self, hand_ins: Sequence[HandIn], now: int) -> int | None:
        """Return how many tries are left, or None if there is no limit.

        A hand-in holds a try while it waits, and may give it back once it is graded.
        """
        if (tries := self.offer.tries) is None:
            return None
        spent = [self._time(each.arrived).date() for each in hand_ins if not each.excuse]
        used = spent.count(self._time(now).date()) if tries.is_daily else len(spent)
        return max(0, tries.count - used)

    def refusal(self, hand_ins: Sequence[HandIn], now: int, is_free: bool = False) -> str:
        """Return why a hand-in can't be taken now, or "" if it can."""
        if self.offer.opens and self.is_yet_to_open(now):
            return f"This exercise opens on {self.in_words(self.offer.opens.timestamp())}."
        if self.closes and self.is_closed(now):
            return f"This exercise closed on {self.in_words(self.closes)}."
        if is_free or self.tries_left(hand_ins, now) != 0:
            return ""
        if any(each.status is None and not each.excuse for each in hand_ins):
            return (
                "You have no tries left, unless the hand-in that is waiting turns out to be free."
            )
        if self.offer.tries and self.offer.tries.is_daily:
            return (
                f"You have no tries left today. There are new ones at midnight, {self.zone} time."
            )
        return "You have no tries left."

    def sentences(self, hand_ins: Sequence[HandIn], now: int) -> Iterator[str]:
        """Yield what a student should know before they hand in."""
        if self.student.excused or self.student.key in self.policy.excused:
            yield "You are excused from this exercise."
        if self.due:
            yield f"Due on {self.in_words(self.due)}."
        if self.refusal(hand_ins, now):
            return
        if self.lateness(now, 0)[0].late:
            yield "A hand-in now is late."
        if self.closes and self.closes != self.due:
            yield f"Closes on {self.in_words(self.closes)}."
        yield f"Tries left: {self.shown_tries(hand_ins, now)}."
        yield f"Your {self.offer.counts} hand-in counts."

    def shown_tries(self, hand_ins: Sequence[HandIn], now: int) -> str:
        """Return the tries that are left, as in "2 of 3 today"."""
        if (tries := self.offer.tries) is None:
            return "no limit"
        return f"{self.tries_left(hand_ins, now)} of {tries.count}{' today' * tries.is_daily}"

    def with_time(self, arrived: int) -> Student:
        """Return the student as one whose work arrived then."""
        return replace(self.student, submitted=self._time(arrived).isoformat(" "), notes=[])

    def lateness(self, arrived: int, out_of: float) -> tuple[Lateness, float]:
        """Return how late work is that arrived then, and the points that it costs."""
        lateness, cost = assess_lateness(self.policy, self.with_time(arrived), out_of)
        return lateness, cost or 0

    def counting(self, hand_ins: Sequence[HandIn], out_of: float) -> HandIn | None:
        """Return the hand-in that gives the grade.

        One that doesn't parse counts only if none does. To send the same work again is not to be
        later with it. The best is the best after its penalty, and the latest among equals.
        """
        usable = [each for each in hand_ins if each.parses] or list(hand_ins)
        distinct = [it for at, it in enumerate(usable) if not at or it.work != usable[at - 1].work]
        if self.offer.counts == "latest" or not distinct:
            return distinct[-1] if distinct else None

        def worth(hand_in: HandIn) -> tuple[float, bool, int]:
            # Work with no score could be the best, and then the grade has to wait for it.
            score = out_of if hand_in.score is None else hand_in.score
            net = total([score, -self.lateness(hand_in.arrived, out_of)[1]])
            return net, hand_in.score is not None, hand_in.id

        return max(distinct, key=worth)

    def in_words(self, moment: float, seconds: bool = False) -> str:
        """Return a time as in "Wed 10 Feb 2027 at 23:59 GMT"."""
        time = self._time(moment)
        return f"{time:%a} {time.day} {time:%b %Y at %H:%M}{f':{time:%S}' * seconds} {time:%Z}"

    def _time(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.zone)
