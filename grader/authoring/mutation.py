"""Trying the checks on every mutant of the reference."""

from collections.abc import Iterator
from dataclasses import replace

from grader.authoring.equivalents import equivalents_path
from grader.authoring.findings import Findings, Mutation, Survivor
from grader.authoring.search import Search
from grader.checks.cases import Cases
from grader.checks.model import Check
from grader.checks.mutants import Mutant, make_mutants
from grader.course.exercise import Exercise, Limits
from grader.course.layout import PROVIDED
from grader.course.parameters import parameters_in
from grader.engine.grader import Grader
from grader.engine.options import RunOptions
from grader.intake.submission import Submission
from grader.text import count

# For one call, a mutant gets this many times what the reference's slowest whole check took.
_SLOWER = 10
_LEAST_SECONDS = 0.25


def try_mutants(
    grader: Grader, cpu_seconds: float, reasons: dict[str, str], found: Findings
) -> None:
    """`reasons` are the author's, for each mutant that they call equivalent."""
    exercise, reference = grader.exercise, grader.reference
    assert reference
    mutants = make_mutants(reference.source, parameters_in(exercise.folder / PROVIDED))
    limits = _tighter(exercise.settings.limits, cpu_seconds)
    cases = [check for check in grader.checks if check.kind == Cases.name]
    others = [check for check in grader.checks if check.kind != Cases.name]
    caught_by_cases, surviving = 0, list[tuple[Survivor, Submission]]()
    for mutant in mutants:
        submission = replace(reference, source=mutant.source)
        if _catch(grader, submission, cases, limits):
            caught_by_cases += 1
        elif not _catch(grader, submission, others, limits):
            surviving.append((_survivor(mutant, reasons), submission))
    survivors = [survivor for survivor, _ in surviving]
    unexplained = sum(not survivor.equivalent for survivor in survivors)
    if survivors:
        search = Search(grader, reference, limits, thorough=bool(unexplained))
        for survivor, submission in surviving:
            survivor.witness = search.tell_apart(submission)
    caught = len(mutants) - len(survivors)
    real = caught + unexplained
    found.mutants = Mutation(
        total=len(mutants),
        equivalent=len(mutants) - real,
        caught_by_cases=caught_by_cases,
        caught=caught,
        cases_rate=round(caught_by_cases / real, 4) if real else None,
        rate=round(caught / real, 4) if real else None,
        survivors=survivors,
    )
    if unexplained:
        found.problems.append(f"{count(unexplained, 'mutant')} passed every check.")
    found.warnings += _false_reasons(exercise, reasons, mutants, survivors)


def _tighter(limits: Limits, cpu_seconds: float) -> Limits:
    seconds = min(limits.seconds, max(_LEAST_SECONDS, _SLOWER * cpu_seconds))
    return Limits(seconds, limits.whole_check_seconds, limits.memory_mb)


def _catch(grader: Grader, mutant: Submission, checks: list[Check], limits: Limits) -> bool:
    """Neighbouring mutants tend to fail the same check, so the one that catches goes first."""
    options = RunOptions(
        checks=checks, until_failure=True, limits=limits, shrink=False, blame_exercise=False
    )
    for check, outcome in grader.run(mutant, options).results if checks else []:
        if outcome.failed:
            checks.sort(key=lambda other: other is not check)
            return True
    return False


def _survivor(mutant: Mutant, reasons: dict[str, str]) -> Survivor:
    return Survivor(
        name=mutant.name,
        kind=mutant.kind,
        line=mutant.line,
        diff=mutant.diff,
        equivalent=reasons.get(mutant.name),
    )


def _false_reasons(
    exercise: Exercise, reasons: dict[str, str], mutants: list[Mutant], survivors: list[Survivor]
) -> Iterator[str]:
    file = exercise.shown(equivalents_path(exercise))
    for survivor in survivors:
        if survivor.equivalent and survivor.witness:
            yield f"{file}: an input tells `{survivor.name}` apart, so it isn't equivalent."
    for name in reasons:
        if name not in (mutant.name for mutant in mutants):
            yield f"{file}: there is no mutant `{name}`. Remove its mark."
        elif name not in (survivor.name for survivor in survivors):
            yield f"{file}: a check catches `{name}`. Remove its mark."
