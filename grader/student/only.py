"""Grading only the checks whose name holds some text. That gives verdicts, and never a score."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from msgspec import Struct

from grader.checks import Check
from grader.checks.registry import kind_named
from grader.engine.explain import VERDICTS_ONLY, ExplainOptions
from grader.engine.grader import Grader, Grading
from grader.engine.scoring import ScoreOptions
from grader.errors import UsageError
from grader.report import FORMAT, CheckResult
from grader.submission import Submission

_SUGGESTIONS = 3


class PartialReport(Struct, frozen=True, kw_only=True):
    """The result of --only.

    It is no Report, so that nothing can take it for the result of the whole exercise.
    """

    format: int = FORMAT
    exercise: str
    title: str
    file: str
    status: Literal["partial"] = "partial"
    score: None = None
    max_score: None = None
    passed: Literal[False] = False
    only: str
    left_out: int  # checks that are here, and were not chosen
    hidden_remaining: int
    notes: list[str]
    diagnosis: None = None  # a few checks can't tell one known mistake from another
    protections: list[str]
    checks: list[CheckResult]


def checks_named(checks: Sequence[Check], text: str) -> list[Check]:
    """Return the question of this name, or else the checks whose name holds the text.

    Case is ignored. Raises a UsageError if there is neither.
    """
    if not text.strip():
        raise UsageError("--only needs some part of a check's name.")
    wanted = text.casefold()
    if chosen := [check for check in checks if wanted == (check.options.question or "").casefold()]:
        return chosen
    if chosen := [check for check in checks if wanted in check.name.casefold()]:
        return chosen
    names = list(dict.fromkeys(check.name for check in checks))
    advice = "".join(f"\n  {name}" for name in _nearest(text, names))
    lead = " The nearest names are:" if names else ""
    raise UsageError(f'There is no check to run whose name holds "{text}".{lead}{advice}')


def _nearest(text: str, names: list[str]) -> list[str]:
    """Return the names that are most like the text, whether as a whole or in one word."""
    named: dict[str, list[str]] = {}
    for name in names:
        for part in (name, *name.split()):
            named.setdefault(part.casefold(), []).append(name)
    parts = get_close_matches(text.casefold(), named, n=_SUGGESTIONS, cutoff=0)
    nearest = dict.fromkeys(name for part in parts for name in named[part])
    return list(nearest)[:_SUGGESTIONS]


def grade_only(
    grader: Grader, submission: Submission, text: str, reveal: bool, trace: bool = False
) -> PartialReport:
    """Grade the checks whose name holds the text.

    Each chosen check gets the verdict that it has in a full run.
    """
    chosen = checks_named(grader.checks, text)
    options = ScoreOptions(checks=_deciding(chosen, grader.checks))
    grading = grader.grade(submission, options, VERDICTS_ONLY)
    results = _results_by_id(grading, reveal)

    # Only a run's first failures are looked into, so the chosen get their own run.
    verdicts = {check.id: outcome.verdict for check, outcome in grading.scores.results}
    if failed := [c for c in chosen if verdicts[c.id] not in ("passed", "pending", "skipped")]:
        explaining = ExplainOptions(hidden_too=reveal, trace=trace, diagnose=False)
        shrunk = grader.grade(
            submission, ScoreOptions(checks=failed), explaining, grading.new_records
        )
        for check_id, result in _results_by_id(shrunk, reveal).items():
            if result.verdict == results[check_id].verdict:
                results[check_id] = result

    report, exercise = grading.report, grader.exercise
    return PartialReport(
        exercise=report.exercise,
        title=report.title,
        file=report.file,
        only=text,
        left_out=len(grader.checks) - len(chosen),
        hidden_remaining=report.hidden_remaining if exercise.lacks_hidden_checks else 0,
        notes=report.notes,
        protections=report.protections,
        checks=[results[check.id] for check in chosen],
    )


def _deciding(chosen: list[Check], checks: list[Check]) -> list[Check]:
    """Return the chosen checks, and all that the rules across checks would look at.

    Any earlier check may time out, and any case may show that a function is not a constant.
    """
    needed = {check.id for check in chosen}
    if any(kind_named(check.kind).is_general for check in chosen):
        needed |= {check.id for check in checks if check.function}
    whole = {check.options.question for check in chosen if check.options.all_or_nothing}
    needed |= {check.id for check in checks if check.options.question in whole}
    last = max(place for place, check in enumerate(checks) if check.id in needed)
    return checks[: last + 1]


def _results_by_id(grading: Grading, reveal: bool) -> dict[str, CheckResult]:
    report = grading.revealed if reveal else grading.report
    ids = [check.id for check, _ in grading.scores.results]
    return dict(zip(ids, report.checks, strict=True))
