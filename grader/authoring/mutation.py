"""Trying the checks on every mutant of the reference."""

from dataclasses import replace

import msgspec

from grader.authoring.equivalents import equivalents_path
from grader.authoring.findings import Findings, Mutation, Survivor
from grader.authoring.rig import PASSING, Rig
from grader.authoring.search import Search
from grader.checks.model import Check
from grader.checks.mutants import make_mutants
from grader.course.parameters import signatures
from grader.intake.submission import Submission
from grader.text import count

# For one call, a mutant gets this many times what the reference's slowest whole check took.
_SLOWER = 10
_LEAST_SECONDS = 0.25


def try_mutants(
    rig: Rig, reference: Submission, cpu_seconds: float, reasons: dict[str, str], found: Findings
) -> None:
    exercise, limits = rig.exercise, rig.exercise.settings.limits
    mutants = make_mutants(reference.source, signatures(exercise.folder / "provided.py"))
    cases = [check for check in rig.checks if check.kind == "case"]
    others = [check for check in rig.checks if check.kind != "case"]
    seconds = min(limits.seconds, max(_LEAST_SECONDS, _SLOWER * cpu_seconds))
    whole = limits.check_seconds or 5 * limits.seconds
    by_cases, survivors = 0, list[tuple[Survivor, Submission]]()
    with rig.limited(msgspec.structs.replace(limits, seconds=seconds, check_seconds=whole)):
        for mutant in mutants:
            submission = replace(reference, source=mutant.source)
            if _catch(rig, submission, cases):
                by_cases += 1
            elif not _catch(rig, submission, others):
                about = mutant.name, mutant.kind, mutant.line, mutant.diff
                survivors.append((Survivor(*about, reasons.get(mutant.name)), submission))
        unexplained = [survivor for survivor, _ in survivors if not survivor.equivalent]
        if survivors:
            search = Search(rig, reference, thorough=bool(unexplained))
            for survivor, submission in survivors:
                survivor.witness = search.tell_apart(submission)
    caught = len(mutants) - len(survivors)
    real = caught + len(unexplained)
    rates = [round(number / real, 4) if real else None for number in (by_cases, caught)]
    listed = [survivor for survivor, _ in survivors]
    found.mutants = Mutation(
        len(mutants), len(mutants) - real, by_cases, caught, rates[0], rates[1], listed
    )
    if unexplained:
        found.problems.append(f"{count(len(unexplained), 'mutant')} passed every check.")
    file, made = exercise.shown(equivalents_path(exercise)), {mutant.name for mutant in mutants}
    for name in (s.name for s in listed if s.equivalent and s.witness):
        found.warnings.append(f"{file}: an input tells `{name}` apart, so it isn't equivalent.")
    for name in reasons:
        if name not in made:
            found.warnings.append(f"{file}: there is no mutant `{name}`. Remove its mark.")
        elif name not in (survivor.name for survivor in listed):
            found.warnings.append(f"{file}: a check catches `{name}`. Remove its mark.")


def _catch(rig: Rig, submission: Submission, checks: list[Check]) -> bool:
    """Neighbouring mutants tend to fail the same check, so the one that catches goes first."""
    known = rig.memory(submission)
    for check, outcome in rig.run(submission, known, checks=checks, until_failure=True):
        if outcome.verdict not in PASSING:
            checks.insert(0, checks.pop(checks.index(check)))
            return True
    return False
