"""The engine: run an exercise's checks on a submission, and make the report."""

import os
import sys
from collections.abc import Callable, Iterable, MutableMapping
from functools import cached_property
from pathlib import Path

from grader.checks.authors_code import AuthorsCode
from grader.checks.cases import case_check
from grader.checks.inspection import inspect
from grader.checks.model import Check, CheckContext, Outcome, RubricJudge
from grader.checks.properties import python_checks
from grader.course import Exercise, load_exercise
from grader.engine.diagnosis import Mistakes, marks
from grader.engine.rules import Results, TimeoutRule, constant_functions, skip_vacuous_properties
from grader.errors import ExerciseError
from grader.intake.submission import Submission, read_submission
from grader.report.model import CheckResult, Report, total
from grader.report.redaction import redact
from grader.sandbox.launchers.native import make_launcher
from grader.sandbox.launchers.policy import Policy, choose_policy, library_path
from grader.storage import cache_folder, digest, grader_digest

INSPECTION = "<file>"  # the key of the outcome of loading the file

Known = MutableMapping[str, Outcome]


def grade(
    exercise_path: str | Path, file_path: str | Path | None = None, *, reveal: bool = False
) -> Report:
    """Grade a file, by default the exercise's stub. Hidden detail is removed unless `reveal`.

    Raises a GradeError where the exercise, the machine or the arguments are at fault.
    """
    return grade_file(load_exercise(exercise_path), file_path, reveal)


def grade_file(
    exercise: Exercise, file_path: str | Path | None, reveal: bool, judge: RubricJudge | None = None
) -> Report:
    submission = read_submission(exercise, file_path)
    nearby = [Path(file_path).parent] if file_path else []
    with Grader(exercise, nearby=nearby, judge=judge) as grader:
        report = grader.grade(submission, shrink=True, shrink_hidden=reveal)
    return report if reveal else redact(report)


class Grader:
    """One exercise, ready to grade any number of submissions.

    Student code can't read the course, the cache, `secrets` or `nearby` (see `choose_policy`).
    """

    def __init__(
        self,
        exercise: Exercise,
        *,
        secrets: Iterable[Path] = (),
        nearby: Iterable[Path] = (),
        judge: RubricJudge | None = None,
        policy: Policy | None = None,
    ) -> None:
        self.exercise, self._judge = exercise, judge
        self.secrets = [*course_secrets(exercise), *secrets]
        self.launcher = make_launcher(
            policy or choose_policy(self.secrets, [exercise.root, *nearby])
        )
        self.authors = AuthorsCode(exercise)
        self.verifying = False  # if so, a test that the reference fails is not an ExerciseError
        self.mistakes = Mistakes(
            exercise, lambda: self.context, lambda s, k, c: self.run(s, k, checks=c)
        )
        self._reference: CheckContext | None = None
        try:
            if exercise.reference:
                self._reference = self.bench(read_submission(exercise, exercise.reference))
            self.checks = self._collect()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.launcher.close()

    @cached_property
    def context(self) -> str:
        """A hash of whatever can change a verdict, besides the check and the submission."""
        exercise, settings = self.exercise, self.exercise.settings
        rules = (
            settings.function,
            settings.classes,
            settings.limits,
            settings.forbid,
            settings.files,
        )
        data = {name: path.read_bytes() for name, path in exercise.data.items()}
        packages = [
            sorted(name for name in os.listdir(folder) if name.endswith("-info"))
            for folder in filter(os.path.isdir, library_path())
        ]
        machine = grader_digest(), sys.version, packages, self.launcher.policy.protections
        own = exercise.name, rules, settings.keep_arguments, exercise.provided, data
        return digest(own, machine, self._judge and self._judge.key)

    def bench(self, submission: Submission) -> CheckContext:
        helpers = self._reference, self._judge, self.verifying
        return CheckContext(self.exercise, self.launcher, submission, *helpers)

    def grade(
        self,
        submission: Submission,
        known: Known | None = None,
        shrink: bool = False,
        shrink_hidden: bool = False,
    ) -> Report:
        """A report with hidden detail in it. Outcomes in `known` are reused, and new ones added."""
        known = {} if known is None else known
        results = self.run(
            submission, known, shrink=lambda c: shrink_hidden if c.hidden else shrink
        )
        return self._report(submission, results, list(known[INSPECTION].notes))

    def run(
        self,
        submission: Submission,
        known: Known | None = None,
        *,
        checks: list[Check] | None = None,
        shrink: Callable[[Check], bool] = lambda _: False,
        until_failure: bool = False,
    ) -> Results:
        """The outcome of each check, in order, with the rules across checks applied."""
        known = {} if known is None else known
        bench, results = self.bench(submission), Results()
        patience = TimeoutRule(bench.abandoned)
        with self.authors, bench.cleanup:
            if INSPECTION not in known:
                known[INSPECTION] = inspect(bench)
            loaded = known[INSPECTION]
            for check in self.checks if checks is None else checks:
                blocked = loaded.verdict != "passed" and not check.options.criterion
                outcome = loaded if blocked else known.get(check.key)
                if outcome is None:
                    bench.shrink = shrink(check) and not constant_functions(results)
                    outcome = check.run(bench)
                    if outcome.verdict != "skipped":
                        known[check.key] = outcome
                results.append((check, patience.apply(outcome)))
                if until_failure and outcome.verdict not in ("passed", "pending"):
                    break
        return skip_vacuous_properties(results)

    def _collect(self) -> list[Check]:
        """Visible checks run first, so that nothing can carry a hidden input into their output."""
        exercise, checks = self.exercise, list[Check]()
        with self.authors as authors:
            for hidden in (False, True):
                checks += [
                    case_check(exercise, c, authors) for c in exercise.cases if c.hidden == hidden
                ]
                checks += python_checks(exercise, hidden, authors)
                if exercise.suites(hidden):
                    from grader.checks.suites.listing import suite_checks

                    blank = self.bench(Submission("", b""))
                    checks += suite_checks(blank, hidden, authors, self.context)
        if not checks and not (exercise.release and exercise.release.hidden):
            folder = exercise.shown(exercise.folder)
            raise ExerciseError(f"{folder} has no checks. Add cases.yaml, properties.py or a test.")
        return checks

    def _report(self, submission: Submission, results: Results, notes: list[str]) -> Report:
        exercise, checks = self.exercise, [_result(*result) for result in results]
        score, max_score = total(c.score for c in checks), total(c.max_score for c in checks)
        has_hidden = any(check.hidden for check in checks)
        remaining = exercise.release.hidden if exercise.release and not has_hidden else 0
        pass_mark = None if remaining else _pass_mark(exercise, max_score)
        flawless = all(check.verdict in ("passed", "pending") for check in checks)
        mistake = self.mistakes.diagnose(results)
        protections = self.launcher.policy.protections
        if "limits" in protections and not self.launcher.limits_held:
            protections.remove("limits")
            if sys.platform == "linux":  # elsewhere it is normal, and `grade doctor` says so
                notes.append("This machine refused setrlimit, so memory was only watched.")
        return Report(
            exercise=exercise.name,
            title=exercise.title,
            file=submission.filename,
            score=score,
            max_score=max_score,
            passed=flawless if pass_mark is None else score >= pass_mark,
            pass_mark=pass_mark,
            hidden_remaining=remaining,
            notes=notes,
            diagnosis=mistake.hint if mistake else None,
            mistake=mistake.name if mistake else None,
            behaviour=None if flawless else digest(marks(results)),
            protections=protections,
            checks=checks,
        )


def course_secrets(exercise: Exercise) -> list[Path]:
    """Both a folder and its parent, since either may be a link that leads elsewhere."""
    folders = exercise.hidden_folder, exercise.solutions_folder
    return [
        *folders,
        *(folder.parent for folder in folders),
        exercise.root / ".git",
        cache_folder(),
    ]


def _result(check: Check, outcome: Outcome) -> CheckResult:
    worth = 0 if outcome.verdict == "pending" else total([check.options.points])
    won = outcome.verdict == "passed"
    about = check.name, check.kind, check.hidden, outcome.verdict
    hint = None if won else check.options.hint
    return CheckResult(*about, worth if won else 0, worth, outcome.message, hint, outcome.detail)


def _pass_mark(exercise: Exercise, max_score: float) -> float | None:
    mark = exercise.settings.pass_mark
    if isinstance(mark, str):
        mark = float(mark.rstrip(" %")) / 100 * max_score
    return None if mark is None else total([mark])
