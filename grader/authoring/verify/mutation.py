"""Trying the checks on every mutant of the reference."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace

from grader.authoring.mutants import Mutant, make_mutants
from grader.authoring.verify.findings import Findings, Mutation, Survivor
from grader.authoring.verify.kinds import cases, inferred, programs
from grader.authoring.verify.mutants_file import MutantsFile, mutants_path
from grader.checks import Check
from grader.checks.registry import kind_named
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import ExerciseError
from grader.exercise import Exercise, Limits, module_name
from grader.exercise.layout import PROVIDED
from grader.exercise.modules import is_code, python_stubs
from grader.exercise.parameters import parameters_in, parse
from grader.submission import Submission
from grader.text import count

# For one call, a mutant gets this many times what the reference's slowest whole check took.
_SLOWER = 10
_LEAST_SECONDS = 0.25


def try_mutants(
    grader: Grader, cpu_seconds: float, file: MutantsFile, found: Findings
) -> dict[str, Submission]:
    """Try the checks on the reference's mutants, and add the results to `found`.

    Mutants that don't count are reported apart, and change neither the figures nor the status.
    Returns the survivors, by name.
    """
    exercise, reference = grader.exercise, grader.reference
    assert reference
    mutants = list(_mutants(exercise, reference))
    limits = _tighter(exercise.settings.limits, cpu_seconds)
    counted = [mutant for mutant in mutants if file.counts(mutant.kind)]
    found.mutants = _try_all(grader, counted, limits, file)
    survivors = list(found.mutants.survivors)
    if unexplained := sum(not survivor.equivalent for survivor in survivors):
        found.problems.append(f"{count(unexplained, 'mutant')} passed every check.")
    if uncounted := [mutant for mutant in mutants if not file.counts(mutant.kind)]:
        found.uncounted_mutants = _try_all(grader, uncounted, limits, file)
        survivors += found.uncounted_mutants.survivors
    found.warnings += _false_reasons(exercise, file.reasons, mutants, survivors)
    names = {survivor.name for survivor in survivors}
    return {each.name: _with_mutant(reference, each) for each in mutants if each.name in names}


def surviving_mutants(
    grader: Grader, among: Collection[str] | None = None
) -> Iterator[tuple[Mutant, Submission | None]]:
    """Yield each mutant in turn, with its submission if it passes every check."""
    reference = grader.reference
    assert reference
    scores = grader.score(reference, ScoreOptions(checks=grader.code_checks, blame_exercise=False))
    for check, outcome in scores.results:
        if outcome.failed:
            raise ExerciseError(f'The reference fails "{check.name}". {outcome.message}')
    limits = _tighter(grader.exercise.settings.limits, scores.most_cpu_seconds)
    finder = _CatcherFinder(grader, limits)
    for mutant in _mutants(grader.exercise, reference):
        if among is None or mutant.name in among:
            submission = _with_mutant(reference, mutant)
            yield mutant, None if finder.catchers(submission) else submission


def _mutants(exercise: Exercise, reference: Submission) -> Iterator[Mutant]:
    """Yield the mutants of each file that students write. A file like its stub has none."""
    is_run = programs.is_run(exercise)
    stubs = python_stubs(exercise)
    mutants = make_mutants(reference.source, parameters_in(exercise.folder / PROVIDED), is_run)
    if reference.is_notebook and not is_run:
        answers = _lines_of_answers(reference.source, stubs.get(exercise.stub.name))
        mutants = [mutant for mutant in mutants if mutant.line in answers]
    yield from mutants
    for file, source in sorted(reference.files.items()):
        is_given = source.split() == stubs.get(file, b"").split()
        if is_code(exercise, file) and parse(source) and not is_given:
            for mutant in make_mutants(source, is_run=is_run):
                yield replace(mutant, name=f"{module_name(file)}.{mutant.name}", file=file)


def _lines_of_answers(notebook: bytes, stub: bytes | None) -> set[int]:
    """Return the lines of a notebook's answers: all but given code and bare expressions.

    A bare expression only shows or draws something.
    """
    given = {ast.dump(statement) for statement in parse(stub)}
    return {
        line
        for statement in parse(notebook)
        if not isinstance(statement, ast.Expr) and ast.dump(statement) not in given
        for line in range(statement.lineno, (statement.end_lineno or 0) + 1)
    }


def _with_mutant(reference: Submission, mutant: Mutant) -> Submission:
    if mutant.file:
        return replace(reference, files={**reference.files, mutant.file: mutant.source})
    return replace(reference, source=mutant.source)


def _try_all(grader: Grader, mutants: list[Mutant], limits: Limits, file: MutantsFile) -> Mutation:
    reference, finder = grader.reference, _CatcherFinder(grader, limits)
    assert reference
    by_cases = by_visible = 0
    surviving: list[tuple[Survivor, Submission]] = []
    for mutant in mutants:
        submission = _with_mutant(reference, mutant)
        catchers = finder.catchers(submission)
        by_cases += any(map(_is_case, catchers))
        by_visible += any(not check.hidden for check in catchers)
        if not catchers:
            surviving.append((_survivor(mutant, reference, file.reasons), submission))
    survivors = [survivor for survivor, _ in surviving]
    unexplained = sum(not survivor.equivalent for survivor in survivors)
    if survivors:
        # New examples take long and may break a property, so only a failing exercise gets them.
        fails = any(file.counts(one.kind) and not one.equivalent for one in survivors)
        calls = cases.CallSearch(grader, reference, limits, thorough=fails)
        runs = programs.RunSearch(grader, limits)
        guesses = inferred.InferredSearch(grader, limits)
        for survivor, submission in surviving:
            survivor.witness = calls.tell_apart(submission) or runs.tell_apart(submission)
            # An author who calls a mutant equivalent knows the task's inputs better than a guess.
            if not (survivor.witness or survivor.equivalent) and (fails or not calls.has_calls):
                survivor.witness = guesses.tell_apart(submission)
    caught = len(mutants) - len(survivors)
    real = caught + unexplained
    return Mutation(
        total=len(mutants),
        equivalent=len(mutants) - real,
        caught_by_cases=by_cases,
        caught_by_visible=by_visible,
        caught=caught,
        cases_rate=_rate(by_cases, real),
        visible_rate=_rate(by_visible, real),
        rate=_rate(caught, real),
        survivors=survivors,
    )


class _CatcherFinder:
    """Finds whether a visible check, a case or any check catches a mutant, and runs none twice."""

    def __init__(self, grader: Grader, limits: Limits) -> None:
        self._grader, self._limits = grader, limits
        self._checks = list(grader.code_checks)

    def catchers(self, mutant: Submission) -> list[Check]:
        """Return the first visible check that catches it, and a hidden one if that tells more."""
        cases_first = sorted(self._checks, key=lambda check: not _is_case(check))
        visible = [check for check in cases_first if not check.hidden]
        hidden = [check for check in cases_first if check.hidden]
        caught = self._first_failure(mutant, visible)
        if any(map(_is_case, caught)):
            return caught
        if caught:
            hidden = [check for check in hidden if _is_case(check)]
        return caught + self._first_failure(mutant, hidden)

    def _first_failure(self, mutant: Submission, checks: list[Check]) -> list[Check]:
        """Return a list of the first check that the mutant fails, or an empty one.

        That check is tried first from then on, since neighbouring mutants tend to fail the same
        one.
        """
        options = ScoreOptions(
            checks=checks, until_failure=True, limits=self._limits, blame_exercise=False
        )
        for check, outcome in self._grader.score(mutant, options).results if checks else []:
            if outcome.failed:
                self._checks.sort(key=lambda other: other is not check)
                return [check]
        return []


def _is_case(check: Check) -> bool:
    return kind_named(check.kind).is_case


def _rate(caught: int, real: int) -> float | None:
    return round(caught / real, 4) if real else None


def _tighter(limits: Limits, cpu_seconds: float) -> Limits:
    """Return limits that stop a looping mutant soon, given the reference's CPU time."""
    enough = max(_LEAST_SECONDS, _SLOWER * cpu_seconds)
    return Limits(
        seconds=min(limits.seconds, enough),
        check_seconds=limits.whole_check_seconds,
        memory_mb=limits.memory_mb,
        cell_seconds=limits.cell_seconds and min(limits.cell_seconds, enough),
    )


def _survivor(mutant: Mutant, reference: Submission, reasons: dict[str, str]) -> Survivor:
    is_in_a_cell = reference.is_notebook and not mutant.file
    return Survivor(
        name=mutant.name,
        kind=mutant.kind,
        file=mutant.file or reference.filename,
        place=reference.place(mutant.line) if is_in_a_cell else f"line {mutant.line}",
        line=mutant.line,
        diff=mutant.diff,
        equivalent=reasons.get(mutant.name),
    )


def _false_reasons(
    exercise: Exercise, reasons: dict[str, str], mutants: list[Mutant], survivors: list[Survivor]
) -> Iterator[str]:
    """Yield a warning for each mutant that mutants.yaml wrongly calls equivalent."""
    file = exercise.shown(mutants_path(exercise))
    for survivor in survivors:
        if survivor.equivalent and survivor.witness:
            yield f"{file}: an input tells `{survivor.name}` apart, so it isn't equivalent."
    for name in reasons:
        if name not in (mutant.name for mutant in mutants):
            yield f"{file}: there is no mutant `{name}`. Remove its mark."
        elif name not in (survivor.name for survivor in survivors):
            yield f"{file}: a check catches `{name}`. Remove its mark."
