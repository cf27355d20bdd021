"""Keeping the marks that a model gave, through a regrade in which no model is set."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.reports import REPORTS_FILE, Reports, open_reports, without_details
from grader.engine.reporting import totals_of
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.report import CheckResult, Report
from grader.storage import digest
from grader.text import count


class ModelMarks:
    """The rulings of a class's earlier runs. Each holds for one criterion and one answer."""

    def __init__(
        self, exercise: Exercise, info: ExerciseInfo, folder: Path, model_is_set: bool
    ) -> None:
        """Read the folder's rulings. Where a model is set, its word replaces them."""
        self._exercise, self._model_is_set = exercise, model_is_set
        self._criteria = {check.id: check.criterion for check in info.checks if check.criterion}
        self._rulings = _earlier_rulings(folder) if self._criteria else {}
        self._kept = self._left = 0

    def apply(self, row: GradebookRow, reports: Reports) -> GradebookRow:
        """Put earlier rulings into the row and its stored result, and remember its new ones."""
        result = reports.result(row.submission) if self._criteria and row.report else None
        if result is None:
            return row
        checks = [self._with_ruling(check, row.submission) for check in result.report.checks]
        report = result.report
        if checks != report.checks:
            report = self._totalled(report, checks)
            reports.keep_result(row.submission, replace(result, report=report))
        self._kept += sum(check.by_model for check in checks)
        self._left += sum(check.verdict == "pending" for check in checks)
        return dataclasses.replace(
            row, score=report.score, max_score=report.max_score, report=without_details(report)
        )

    def keep(self, reports: Reports) -> None:
        """Store the rulings for the next run, with those on work that is not in this one."""
        reports.keep_rulings(self._rulings)

    def notes(self) -> Iterator[str]:
        """Yield a note, if a model marked this class before and is not set now."""
        if self._rulings and not self._model_is_set:
            left = f" Left to a person: {count(self._left, 'answer')}." if self._left else ""
            yield (
                "GRADE_MODEL is not set, so no model was asked. "
                f"Kept from before: {count(self._kept, 'mark')} that a model gave.{left}"
            )

    def _with_ruling(self, check: CheckResult, submission: str) -> CheckResult:
        if not (criterion := self._criteria.get(check.id)):
            return check
        keys = digest(criterion, check.exhibits), digest(criterion, submission)
        if self._model_is_set:
            for key in keys:
                self._rulings.pop(key, None)
            if check.by_model:
                self._rulings[keys[0]] = check
            return check
        ruling = self._rulings.get(keys[0]) or self._rulings.get(keys[1])
        if ruling is None or check.verdict != "pending":
            return check
        is_passed = ruling.verdict == "passed"
        return replace(
            check,
            verdict=ruling.verdict,
            score=check.pending_points if is_passed else 0,
            max_score=0 if check.extra_points else check.pending_points,
            pending_points=0,
            message=ruling.message,
            detail=ruling.detail,
            hint=ruling.hint,
            by_model=True,
        )

    def _totalled(self, report: Report, checks: list[CheckResult]) -> Report:
        pass_mark = None if report.pass_mark is None else self._exercise.settings.pass_mark
        return replace(report, checks=checks, **totals_of(checks, pass_mark))


def _earlier_rulings(folder: Path) -> dict[str, CheckResult]:
    if not (folder / REPORTS_FILE).is_file():
        return {}
    with suppress(UsageError), open_reports(folder) as reports:  # a new run mends a damaged file
        rulings = reports.rulings()
        return dict(_rulings_in_results(reports)) if rulings is None else rulings
    return {}


def _rulings_in_results(reports: Reports) -> Iterator[tuple[str, CheckResult]]:
    """Yield the rulings of a version that kept no answer beside them, by their submissions."""
    criteria = {check.id: check.criterion for check in reports.info().checks}
    for row in reports.rows():
        if result := reports.result(row.submission):
            for check in result.report.checks:
                if check.by_model:
                    yield digest(criteria[check.id], row.submission), check
