"""`grade add-case --doctest`: a new case of `>>> ` examples."""

from textwrap import dedent, indent
from typing import Any

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.adding import CaseRequest, Disagreement, NewCase
from grader.checks.context import CheckContext
from grader.checks.doctests.checks import doctest_case_check
from grader.checks.doctests.entry import DoctestEntry, Example, doctest_cases, read_examples
from grader.checks.doctests.judging import as_written
from grader.errors import UsageError
from grader.exercise import Exercise, SubjectCase
from grader.exercise.yaml.writing import case_text
from grader.sandbox.faults import Fault

_TRACEBACK = "Traceback (most recent call last):\n  ...\n"


class NewDoctest(NewCase):
    """A new case with a `doctest`."""

    default_name = "Examples"
    input_words = "these examples"
    expected_words = "the examples"
    taken_words = "each output"
    without_reference = "Write under each example what it shows."

    def __init__(self, exercise: Exercise, request: CaseRequest) -> None:
        super().__init__(exercise, request)
        text = dedent(request.options["doctest"].replace("\r\n", "\n")).strip("\n") + "\n"
        self._entry = DoctestEntry(name=self.name, why=self.why, doctest=text)
        if problem := self._entry.problem():
            raise UsageError(f"The case can't be added: {problem}")

    def twin(self) -> str | None:
        sources = [example.source for example in self._examples()]
        for hidden in (False, True):
            for case, examples in doctest_cases(self.exercise, hidden):
                if [example.source for example in examples] == sources:
                    return case.place
        return None

    def expect_what_it_gives(self, reference: CheckContext) -> None:
        test, text = self.check().spec, ""
        if any(example.want for example in test.examples):
            raise UsageError("With --from-reference, give only the `>>> ` and `... ` lines.")
        with reference.session() as session:
            try:
                remote = test.start(session)
                for example in test.examples:
                    shown = remote.run(example.source)
                    raised = shown.exception and _TRACEBACK + shown.exception
                    text += f"{example.typed}\n{raised or as_written(shown.output)}"
            except Fault as fault:
                raise Disagreement(f"The reference gave no output: {fault}") from None
        self._entry = replace(self._entry, doctest=text)
        if problem := self._entry.problem():
            raise Disagreement(f"What the reference shows can't be written as a doctest: {problem}")

    def check(self) -> Check:
        case = SubjectCase(self._entry, self.hidden, "the new case")
        return doctest_case_check(self.exercise, case, self._examples())

    def text(self) -> str:
        why = {"why": self.why} if self.why else {}
        return doctest_case_text({"name": self.name} | why, self._entry.doctest)

    def _examples(self) -> list[Example]:
        return read_examples(self._entry.doctest, self.name)


def doctest_case_text(fields: dict[str, Any], doctest: str) -> str:
    """Return an item of cases.yaml, with the examples in a block that reads like a docstring."""
    if doctest.startswith(" ") or not doctest.replace("\n", "").isprintable():
        return case_text(fields | {"doctest": doctest})
    return case_text(fields) + f"  doctest: |\n{indent(doctest, '    ')}"
