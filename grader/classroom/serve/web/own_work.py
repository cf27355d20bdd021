"""The signed-in student's work on one exercise, for their pages and for `grade submit` alike."""

from collections.abc import Callable, Iterable

from flask import g, request
from werkzeug.exceptions import NotFound

from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import NOTHING_HANDED_IN
from grader.classroom.serve.course import ServedExercise
from grader.classroom.serve.intake import take_hand_in
from grader.classroom.serve.receipts import receipt_for
from grader.classroom.serve.storage.hand_ins import HandIn
from grader.classroom.serve.storage.marking import ReviewRequest
from grader.classroom.serve.web.final_grades import final_grades
from grader.classroom.serve.web.sign_in import user, web
from grader.errors import UsageError
from grader.report.receipt import UPLOAD_MB, Receipt

MOST_FILES = 100


class OwnWork:
    """The student's terms and hand-ins, as they were when the request arrived."""

    def __init__(self, served: ServedExercise) -> None:
        self._office = office = web().office
        self.served, self.now = served, g.arrived
        self.terms = office.course.terms(served, user())
        self.hand_ins = office.hand_ins.of(served.name, user().account.id)

    @property
    def refusal(self) -> str:
        """Why new work can't be handed in now, or "" if it can."""
        return self.terms.refusal(self.hand_ins, self.now)

    @property
    def sentences(self) -> list[str]:
        """What the student should know before they hand in."""
        sentences, row = list(self.terms.sentences(self.hand_ins, self.now)), self.marked
        final = row and not self.terms.is_closed(self.now) and row.final
        if final and (final.total or any(item.points is not None for item in final.items)):
            sentences.append("Your work has been marked. New work would have to be marked again.")
        return sentences

    @property
    def counting(self) -> HandIn | None:
        """The hand-in that counts, unless to know that is to learn of the hidden checks."""
        edition = self._office.queue.editions.latest.get(self.served.name)
        out_of = edition.setup.max_score if edition and edition.setup else 0
        if self.terms.offer.counts == "best":
            is_secret = self.terms.shown_of_hidden(self.now) == "nothing"
            if is_secret or not out_of or any(each.status is None for each in self.hand_ins):
                return None
        return self.terms.counting(self.hand_ins, out_of)

    @property
    def shows_marks(self) -> bool:
        """Whether the student may read their marks. Free tries must not show hidden verdicts."""
        has_only_free_tries = self.hand_ins and not any(each.parses for each in self.hand_ins)
        can_go_on = self.terms.offer.tries and not self.terms.is_closed(self.now)
        return self.terms.shows_marks(self.now) and not (has_only_free_tries and can_go_on)

    @property
    def marked(self) -> GradebookRow | None:
        """The student's row of the class folder, if they may see it and it can be read now."""
        grades = final_grades(self.served.folder) if self.shows_marks else None
        return grades.rows.get(user().account.key) if grades else None

    @property
    def requests(self) -> list[ReviewRequest]:
        """The student's requests to look again."""
        asked = self._office.requests.of(self.served.name)
        return [each for each in asked if each.account == user().account.id]

    def numbered(self, number: int) -> HandIn:
        """Return one of the hand-ins, counting from 1, or raise NotFound."""
        if not 1 <= number <= len(self.hand_ins):
            raise NotFound(f"You have no hand-in number {number} for this exercise.")
        return self.hand_ins[number - 1]

    def receipt(self, hand_in: HandIn) -> Receipt:
        """Return all that the student may know of a hand-in."""
        office = self._office
        return receipt_for(
            hand_in, self.hand_ins, self.terms, office.hand_ins, office.queue, self.now
        )

    def hand_in(self, read: Callable[[], Iterable[tuple[str, bytes]]]) -> tuple[int, bool]:
        """Take the files that `read` finds in the request. Return its number, and if it is new."""
        request.max_content_length = UPLOAD_MB * 10**6
        request.max_form_parts = MOST_FILES
        web().upload_limit.count(user().account.id)
        office = self._office
        try:
            taken, is_new = take_hand_in(
                office.course, office.queue, self.served, user(), read(), self.now
            )
        except UsageError as error:
            why = str(error).removeprefix(NOTHING_HANDED_IN).strip()
            raise UsageError(f"Nothing was handed in, and no try was spent. {why}") from error
        self.hand_ins = office.hand_ins.of(self.served.name, user().account.id)
        return [each.id for each in self.hand_ins].index(taken.id) + 1, is_new
