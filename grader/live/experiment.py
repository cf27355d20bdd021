"""Running a student's function twice: on the scripted judge, and on a real model."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from msgspec import Struct

from grader.checks.context import CheckContext
from grader.checks.evidence import students_error
from grader.checks.properties.solution import Solution
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import GradeError
from grader.live.cached_model import CachedModel, ModelUsage
from grader.live.plan import Plan
from grader.live.replies import read_object, read_word, without_thinking
from grader.report import FORMAT
from grader.sandbox.faults import Fault
from grader.storage import digest
from grader.submission import Submission
from grader.values.show import show
from grader.workers import Progress

Figure = float | str | None


class Measurement(Struct, frozen=True):
    """What the student's function returned, figure by figure, or why it gave nothing."""

    figures: dict[str, Figure] = {}
    failure: str | None = None


class Experiment(Struct, frozen=True, kw_only=True):
    """The result of `grade live`, as --json prints it."""

    format: int = FORMAT
    exercise: str
    file: str
    function: str
    usage: ModelUsage
    prompt_version: str
    rows: int
    rows_left_out: list[int]  # counted from 1
    unreadable: list[str]
    scripted: Measurement
    live: Measurement | None  # None where the model gave no figures
    notes: list[str]


class _Unreadable(GradeError):
    """A reply held no verdict.

    It is a GradeError, which ends the call: the student's code could catch any other error, and
    turn it into a verdict.
    """


def run_experiment(
    grader: Grader,
    submission: Submission,
    plan: Plan,
    cached_model: CachedModel,
    progress: Progress,
) -> Experiment:
    """Measure the student's function on the scripted judge and, if that works, on the model."""
    settings, rows = plan.settings, plan.rows
    unreadable: dict[str, str] = {}

    def judge(*args: Any, **kwargs: Any) -> str:
        prompt = plan.prompt(*args, **kwargs)
        reply = cached_model.ask(prompt)
        text = "" if reply.flaw else reply.text
        if settings.prompt is None:
            if read_object(text, settings.verdicts, prompt):
                return without_thinking(text)  # the student's code would read a draft
        elif said := read_word(text, settings.verdicts):
            return settings.verdicts[said]
        unreadable[prompt] = reply.text[:300]
        raise _Unreadable

    context = grader.context(submission)
    inspection = grader.score(submission, ScoreOptions(checks=[])).inspection
    loaded = inspection.outcome
    scripted = (
        _measure(context, plan)
        if loaded.verdict == "passed"
        else Measurement(failure=loaded.message)
    )
    live, left_out = None, []
    if not scripted.failure:  # code that doesn't work yet is not worth paying for
        # The function can't be told "no verdict". So each row is tried alone first, and both
        # judges are then measured on the rows whose replies could all be read.
        for number, row in enumerate(rows, 1):
            progress(number - 1, len(rows))
            try:
                _measure(context, plan.with_rows([row]), judge)
            except _Unreadable:
                left_out.append(number)
        if kept := [row for number, row in enumerate(rows, 1) if number not in left_out]:
            with suppress(_Unreadable):
                live = _measure(context, plan.with_rows(kept), judge)
                scripted = _measure(context, plan.with_rows(kept))
    return Experiment(
        exercise=context.exercise.name,
        file=context.submission.filename,
        function=plan.sample.function,
        usage=cached_model.usage(),
        prompt_version=digest(settings.prompt or context.submission.source)[:8],
        rows=len(rows),
        rows_left_out=left_out,
        unreadable=list(unreadable.values()),
        scripted=scripted,
        live=live,
        notes=[*inspection.notes, *filter(None, [settings.note])],
    )


def _measure(
    context: CheckContext, plan: Plan, judge: Callable[..., str] | None = None
) -> Measurement:
    args, kwargs = deepcopy(plan.arguments())
    with context.session() as session:
        solution = Solution(session)
        if judge:
            solution.provide(**{plan.settings.provided: judge})
        try:
            return Measurement(_figures(session.look_up(plan.sample.function)(*args, **kwargs)))
        except GradeError:
            raise
        except (Exception, Fault) as error:
            if (outcome := students_error(context, session, error)) is None:
                raise
    frames = outcome.detail.traceback[-1:] if outcome.detail else []
    return Measurement(
        failure="\n".join([outcome.message, *(f"{f.place}: {f.code}" for f in frames)])
    )


def _figures(value: Any, name: str = "") -> dict[str, Figure]:
    """Flatten a result into figures by name. A small dict gives one for each of its keys."""
    if isinstance(value, dict) and 0 < len(value) <= 20:
        words = (key[:40] if isinstance(key, str) else show(key, 40) for key in value)
        parts = (
            _figures(part, f"{name} {word}")
            for word, part in zip(words, value.values(), strict=True)
        )
        return {label: figure for part in parts for label, figure in part.items()}
    plain = value is None or (isinstance(value, int | float) and abs(value) < 1e15)
    return {name.strip() or "result": value if plain else show(value, 200)}
