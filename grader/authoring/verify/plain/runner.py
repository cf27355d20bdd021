"""Having a confined child run the author's checks and one of the author's answers together."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from grader.authoring.verify.plain.operations import (
    COURSE,
    LoadAnswer,
    PlainVerdict,
    RunProperties,
    RunSuite,
)
from grader.checks import Check
from grader.checks.context import CheckContext, student_code_of
from grader.checks.doctests.running import run_doctest
from grader.checks.outcome import Outcome
from grader.engine.grader import Grader
from grader.errors import GraderError, MachineError
from grader.exercise import layout
from grader.exercise.parameters import parse
from grader.pysource import imported_packages
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session
from grader.submission import Submission

Verdicts = dict[str, PlainVerdict]  # by the check's id

TEST, PROPERTY, DOCTEST = "test", "property", "doctest"
GRADESCOPE_TEST = "gradescope_test"  # hidden, but in the visible folder
_HANDLERS = {
    **dict.fromkeys((TEST, GRADESCOPE_TEST), f"{__package__}.child.suites"),
    PROPERTY: f"{__package__}.child.properties",
}
_FOR_HYPOTHESIS = "grader.checks.authors.hypothesis_adapter", "hypothesis.stateful"
_LIBRARIES_SECONDS, _LIBRARIES_MB = 5, 512  # what pytest and the checks' own imports may need
_SECONDS_A_CHECK = 0.25  # with no boundary, nearly all take far less
_MOST_ANSWERS = 1000


class PlainRunner(ExitStack):
    """Runs checks with no boundary. One child serves answer after answer, where it can."""

    def __init__(self, grader: Grader) -> None:
        super().__init__()
        self._grader, self._exercise = grader, grader.exercise
        self._children: Children | None = None
        self._holds_lone_file = False

    def run(self, answer: Submission, checks: list[Check], is_watched: bool = False) -> Verdicts:
        """Return the verdict of each check that has one. A hang or a crash gives none."""
        verdicts = self._run_doctests(answer, [check for check in checks if check.kind == DOCTEST])
        others = (check for check in checks if check.kind != DOCTEST)
        is_shared, is_loaded = self._exercise.shares_process, False
        for _, group in groupby(others, lambda check: (check.kind, check.hidden)):
            some = list(group)
            try:
                verdicts |= self._run_group(answer, some, is_watched, is_loaded)
                is_loaded = is_shared
            except (GraderError, MachineError):
                raise
            except (Fault, Exception, SystemExit) as error:  # also what the checks' files raise
                self.forget()
                if is_shared:
                    break
                if isinstance(error, Fault) and (half := len(some) // 2):  # some may finish
                    verdicts |= self.run(answer, some[:half], is_watched)
                    verdicts |= self.run(answer, some[half:], is_watched)
        return verdicts

    def forget(self) -> None:
        """End the child, so that the next run has a fresh one."""
        self.close()
        self._children = None

    def _run_group(
        self, answer: Submission, checks: list[Check], is_watched: bool, is_loaded: bool
    ) -> Verdicts:
        """Run checks that are of one kind and one folder."""
        exercise, hidden = self._exercise, checks[0].hidden and checks[0].kind != GRADESCOPE_TEST
        is_fresh = self._children is None or not self._children.has_waiting
        if not (is_fresh or is_loaded) and not (_is_lone(answer) and self._holds_lone_file):
            self.forget()  # only a lone Python file can be replaced
            is_fresh = True
        children = self._children if self._children and not is_fresh else self._start(answer)
        folders = [self._place(each) for each in layout.checks_folders(exercise, hidden)]
        operation: RunSuite | RunProperties
        if checks[0].kind in (TEST, GRADESCOPE_TEST):
            files = layout.suite_names(exercise, hidden)
            ids = {check.spec: check.id for check in checks}
            operation = RunSuite(folders, is_watched, files, list(ids))
        else:
            ids = {check.spec.function: check.id for check in checks}
            examples = {check.spec.function: check.spec.examples for check in checks}
            operation = RunProperties(
                folders, is_watched, examples, self._reference, exercise.provided
            )
        seconds = exercise.settings.limits.whole_check_seconds + _LIBRARIES_SECONDS
        seconds += _SECONDS_A_CHECK * len(checks)
        limited = replace(children.student_code, seconds=seconds, check_seconds=seconds)
        with Session(children, limited) as session:
            if not (is_fresh or is_loaded):
                session.perform(LoadAnswer(answer.source, exercise.provided))
            return {ids[name]: verdict for name, verdict in session.perform(operation).items()}

    def _start(self, answer: Submission) -> Children:
        self.forget()
        self._holds_lone_file = _is_lone(answer)
        code = student_code_of(self._exercise, answer)
        code = replace(
            code,
            forbid=(),
            data={**code.data, **self._authors_files},
            memory_mb=code.memory_mb + _LIBRARIES_MB,
            own_modules=self._own_modules,
        )
        children = Children(self._grader.sandbox.children, code, shared_by=_MOST_ANSWERS)
        self._children = self.enter_context(closing(children))
        return children

    def _run_doctests(self, answer: Submission, checks: list[Check]) -> Verdicts:
        """Run doctests as visible ones are run, with each example whole in the child."""
        exercise, verdicts = self._exercise, Verdicts()
        if not any(check.spec.vocabulary for check in checks):
            return {}
        code = student_code_of(exercise, answer)
        shared_by = len(checks) if exercise.shares_process else 0
        with closing(Children(self._grader.sandbox.children, code, shared_by)) as children:
            context = CheckContext(exercise, answer, code, children)
            for check in checks:
                if check.spec.vocabulary or shared_by:
                    outcome = run_doctest(context, replace(check.spec, vocabulary=None))
                    if check.spec.vocabulary and _is_doctests_verdict(outcome):
                        verdicts[check.id] = PlainVerdict(not outcome.failed, outcome.message)
        return verdicts

    def _place(self, folder: Path) -> str:
        part = "hidden_tests" if folder == self._exercise.hidden_folder else "exercises"
        return f"{COURSE}/{part}/{self._exercise.name}"

    @cached_property
    def _authors_files(self) -> dict[str, Path]:
        exercise = self._exercise
        return {
            f"{self._place(exercise.checks_folder(hidden))}/{name}": path
            for hidden in (False, True)
            for name, path in layout.authors_files(exercise, hidden).items()
            if name != layout.PROVIDED  # the answer and the checks share the child's
        }

    @cached_property
    def _own_modules(self) -> tuple[str, ...]:
        """Return what the child needs of grade, and can't import once it is confined."""
        kinds = {check.kind for check in self._grader.checks}
        modules = ["grader.checks", *(name for kind, name in _HANDLERS.items() if kind in kinds)]
        python = [path for path in self._authors_files.values() if path.suffix == ".py"]
        if "hypothesis" in imported_packages(each for path in python for each in parse(path)):
            modules += _FOR_HYPOTHESIS
        return tuple(modules)

    @cached_property
    def _reference(self) -> bytes | None:
        """Return the reference's source, if that is all there is to it."""
        reference = self._grader.reference
        return reference.source if reference and _is_lone(reference) else None


def _is_lone(answer: Submission) -> bool:
    """Whether all its code is in one Python file."""
    return not (answer.is_notebook or any(name.endswith(".py") for name in answer.files))


def _is_doctests_verdict(outcome: Outcome) -> bool:
    """Whether it is one. A NameError may be only for `np`, which grade itself supplies."""
    return (
        outcome.verdict in ("passed", "failed", "error") and outcome.signature != "raised NameError"
    )
