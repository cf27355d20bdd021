"""A hand-in on the watch screen: asking first, sending, waiting, and the verdict."""

from collections.abc import Iterator
from time import monotonic

from rich.console import RenderableType
from rich.text import Text

from grader.errors import GradeError, UsageError
from grader.exercise import Exercise
from grader.report import Report
from grader.report.receipt import Receipt
from grader.student.screen import draw_result
from grader.student.submit.client import ServerClient, pause_for, received
from grader.student.submit.links import remembered_link
from grader.student.submit.upload import Upload, upload_of
from grader.text import printable


class HandInPanel:
    """One hand-in. It may spend a try or be late, so nothing is sent until the student says yes."""

    def __init__(self, exercise: Exercise) -> None:
        self._upload: Upload | None = None  # while the question is open
        self._receipt: Receipt | None = None
        self._said, self._problem = "", ""
        self._sent = self._ask_at = 0.0
        try:
            if (link := remembered_link(exercise.root)) is None:
                raise UsageError('First give your personal link, with: grade submit --to "LINK"')
            self._client = ServerClient(link, exercise.name)
            invitation = self._client.invitation()
            upload = self._upload = upload_of(exercise.name, exercise, None, [])
            question = f"Hand in {', '.join(upload.holds)} to {invitation.course}"
            terms = " ".join([*invitation.terms, invitation.refusal]).strip()
            self._said = f"{terms}\n{question} as {invitation.student}? Press y for yes."
        except GradeError as error:
            self._problem = str(error)

    @property
    def is_asking(self) -> bool:
        return self._upload is not None

    @property
    def report(self) -> Report | None:
        """The server's report, once it has come."""
        return self._receipt.report if self._receipt and self._receipt.state == "graded" else None

    def send(self) -> None:
        """Hand in the files as they were when the question was asked."""
        upload, self._upload, self._said = self._upload, None, ""
        assert upload
        try:
            self._receipt, is_new = self._client.hand_in(upload)
            self._said, self._sent = received(self._receipt, upload, is_new), monotonic()
        except GradeError as error:
            self._problem = str(error)

    def follow(self) -> bool:
        """Ask about a hand-in that is waiting, if it is time to. Return whether there is news."""
        before = self._receipt, self._problem
        if self._receipt and self._receipt.state == "waiting" and monotonic() >= self._ask_at:
            try:
                self._receipt, self._problem = self._client.latest(self._receipt), ""
            except GradeError as error:
                self._problem = f"Your hand-in is safe. {error}"
            self._ask_at = monotonic() + pause_for(self._receipt, monotonic() - self._sent)
        return before != (self._receipt, self._problem)

    def draw(self) -> Iterator[RenderableType]:
        """Draw the present step."""
        if self._said:
            yield Text(printable(self._said), "bold cyan" if self.is_asking else "cyan")
        if self._problem:
            yield Text(printable(self._problem), "red")
        if (receipt := self._receipt) is None:
            return
        if receipt.state == "waiting":
            yield Text(receipt.shown_place)
            return
        yield Text(printable(" ".join(receipt.remarks)))
        if receipt.report:
            yield from draw_result(receipt.report)
