"""The limit on tries: whether an upload is graded, and which result it gets if it is not.

Gradescope counts the latest upload, so one that is not graded repeats the result that counts.
"""

from dataclasses import dataclass
from datetime import datetime
from math import isclose

import msgspec

from grader.distribution.gradescope.grading import results_of
from grader.distribution.gradescope.history import Ledger, PastUpload, PastUploads
from grader.engine.grader import Grader
from grader.report import gradescope
from grader.report.gradescope import ResultsJson, ShowHidden
from grader.submission import Submission
from grader.text import printable

_ROUNDING = 0.01  # by which the score that Gradescope lists may differ from the one it was given


@dataclass(frozen=True)
class Tries:
    """One student's tries, as they stand before an upload."""

    limit: int
    history: PastUploads
    show_hidden: ShowHidden

    def grade(self, grader: Grader, submission: Submission) -> ResultsJson:
        """Return the results of an upload, which is graded only if the limit allows."""
        history, key = self.history, submission.key
        if not self._allows(key):
            return self._not_graded("This upload was not graded, since it is over the limit.")
        grading = grader.grade(submission)
        if not grading.scores.parses:
            # Only the reason may show. Checks of essays and of tests ran, and would be free.
            report = grading.report
            failed = [check.message for check in report.checks if check.failed and not check.hidden]
            return self.unusable("\n".join(report.notes or failed[:1]))
        results = results_of(grader, submission, grading, self.show_hidden)
        if history.was_passed_over:  # a try spent now could push a later upload over the limit
            return self._finished(results, "The course staff ran this again, which cost no try.")
        if key in history.keys.values():
            said = f"This upload is the same as an earlier one, so it cost no try. {self._left()}"
        else:
            said = f"This upload used a try. {self._left(newly_spent=1)}"
        return self._finished(results, said, key=key)

    def unusable(self, reason: str) -> ResultsJson:
        """Return the results of an upload that can't be read or doesn't parse, which is free."""
        reason = printable(reason, 2000)
        return self._not_graded(f"This upload was not graded, and cost no try.\n{reason}")

    def failure(self) -> ResultsJson:
        """Return the results that stand if the autograder fails. They hand the ledger on."""
        return self._finished(gradescope.failure(), f"This upload cost no try. {self._left()}")

    def _allows(self, key: str) -> bool:
        history, counting = self.history, self.history.counting
        # With no tries left, a repeat of any other upload could lower the grade.
        is_repeat = counting is not None and history.keys.get(counting.submission_time) == key
        return history.spent < self.limit or is_repeat or history.was_graded

    def _not_graded(self, reason: str) -> ResultsJson:
        """Return the result that counts, under the reason why this upload has none of its own."""
        counting = self.history.counting
        if counting is None:
            said = f"{reason}\nNo upload of yours has been graded yet, so your score is 0."
            return self._finished(gradescope.ungraded(said, score=0), self._left())
        time = counting.submission_time
        said = f"{reason}\nYour upload of {time:%Y-%m-%d %H:%M:%S %Z} is the one that counts"
        if tested := self._results_of(counting):
            results = gradescope.ungraded(f"{said}. Its results are below.", tested["score"])
            results["tests"] = tested["tests"]
            return self._finished(results, self._left(), carried_from=time)
        if counting.score is not None and counting not in self.history.waiting:
            said += ". Its score is carried over, and its checks are in your Submission History."
            results = gradescope.carried_score(said, counting.score, self.show_hidden)
            return self._finished(results, self._left())
        print(f"No score: the upload of {time} counts, and has none yet. Rerun this one after it.")
        said += (
            ", but it has no score yet, so neither has this one. This is not a zero. Once it has "
            "one, activate it in your Submission History, or upload again."
        )
        return self._finished(gradescope.ungraded(said, score=None), self._left())

    def _results_of(self, counting: PastUpload) -> ResultsJson | None:
        """Return an upload's own results or a copy, unless a rerun or a new zip outdated them."""
        for upload in self.history.uploads:
            ledger, results = upload.ledger, upload.results or {}
            score = results.get("score")
            if not (ledger and results.get("tests") and isinstance(score, int | float)):
                continue
            is_copy = ledger.carried_from == counting.submission_time and (
                counting.score is None or isclose(score, counting.score, abs_tol=_ROUNDING)
            )
            if (upload is counting or is_copy) and ledger.show_hidden == self.show_hidden:
                return results
        return None

    def _left(self, newly_spent: int = 0) -> str:
        left = max(0, self.limit - self.history.spent - newly_spent)
        said = f"Tries left: {left} of {self.limit}."
        if self.history.waiting:
            said += " That holds one back for each earlier upload whose result is not in yet."
        return said

    def _finished(
        self,
        results: ResultsJson,
        said: str,
        key: str | None = None,
        carried_from: datetime | None = None,
    ) -> ResultsJson:
        """Return the results with a last line on tries, and with the ledger."""
        ledger = Ledger(
            earlier=self.history.keys,
            key=key,
            show_hidden=self.show_hidden,
            carried_from=carried_from,
        )
        extra = results["extra_data"] | {"tries": msgspec.to_builtins(ledger)}
        return results | {"output": f"{results['output']}\n{said}", "extra_data": extra}
