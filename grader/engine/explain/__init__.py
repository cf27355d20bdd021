"""Explaining a submission's failures once it has been scored. Nothing here changes a verdict.

reruns      running the first failures again: for a smaller example, a clue or a trace
diagnosis   naming the known mistake that fails alike
prober      further calls, on which the submission must behave like that mistake
hints       which of the author's hints come first
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.engine.explain.reruns import shrink_failures, trace_failures
from grader.engine.open_submission import OpenSubmission
from grader.engine.rules import Results
from grader.engine.scoring import Scores
from grader.exercise import KnownMistake

if TYPE_CHECKING:
    from grader.engine.explain.diagnosis import Mistakes


@dataclass(frozen=True, kw_only=True)
class ExplainOptions:
    """How much work goes into explaining."""

    rerun: bool = True  # run the first failures again, for smaller examples and for clues
    hidden_too: bool = False  # the reader is the instructor, so hidden failures are run again too
    trace: bool = False  # keep the first failure's call, line by line
    diagnose: bool = True  # name the known mistake that fails alike


VERDICTS_ONLY = ExplainOptions(rerun=False, diagnose=False)


@dataclass(frozen=True)
class Feedback:
    """The scored results with more detail in their failures, and the likely mistake."""

    results: Results
    mistake: KnownMistake | None


def explain(
    opened: OpenSubmission, scores: Scores, options: ExplainOptions, mistakes: "Mistakes | None"
) -> Feedback:
    """Shrink, trace and diagnose a submission's failures."""
    if not opened.loaded.runs_once(opened.submission):  # else its one child has to answer probes
        opened.processes.close()
    results = _rerun_failures(opened, scores, options) if options.rerun else scores.results
    if cell_by_name := scores.inspection.failed_cell_by_name:
        from grader.checks.clues.in_cells import with_failed_cell

        results = [(check, with_failed_cell(check, out, cell_by_name)) for check, out in results]
    mistake = mistakes.diagnose(opened, results) if mistakes and options.diagnose else None
    return Feedback(results, mistake)


def _rerun_failures(opened: OpenSubmission, scores: Scores, options: ExplainOptions) -> Results:
    results = scores.results
    runs_once = opened.loaded.runs_once(opened.submission)
    if not runs_once:
        results = shrink_failures(opened, scores, options.hidden_too)
    if (options.trace or not runs_once) and not scores.inspection.outcome.failed:
        results = trace_failures(opened, results, options.trace, options.hidden_too)
    # What a rerun found may be the launcher's doing, and so untrue of the submission.
    return scores.results if opened.missing_features() else results
