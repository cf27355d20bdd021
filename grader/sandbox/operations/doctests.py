"""Running a doctest's examples, one at a time. The handlers are in child/doctests.py."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.sandbox.operations import Operation, Value
from grader.values.wire import Garbled


class Shown(NamedTuple):
    """What came of one example."""

    output: str
    exception: str | None  # the end of its traceback


@dataclass
class PutHelpers(Operation[None]):
    """Put the author's versions of some modules into the child's folder."""

    sources: dict[str, bytes]  # by file name

    label = "put_helpers"


@dataclass
class BeginExamples(Operation[None]):
    """Start a doctest, with a copy of the `module`'s names and these `values` and `modules`."""

    doctest: str
    module: str | None
    values: dict[str, Any]
    modules: dict[str, str]  # by the names that the examples know them under

    label = "begin_examples"


@dataclass
class _ExampleStep(Operation[Value]):
    doctest: str  # the name of the one that was begun last

    is_step = True

    @property
    def label(self) -> str:
        """A name that no other docstring shares, since checks are skipped by it after timeouts."""
        return f"doctest {self.doctest.replace('.', '/')}"


@dataclass
class RunExample(_ExampleStep[Shown]):
    """Run the next example, as Python's prompt would."""

    source: str

    def read(self, value: Any) -> Shown:
        match value:
            case (str(output), str() | None as exception):
                return Shown(output, exception)
        raise Garbled


class EvaluateExample(RunExample):
    """Evaluate an expression, and keep its value for `TakeValue`."""


class TakeValue(_ExampleStep[list[Any]]):
    """Give the value that was kept, in a list. The list is empty if it can't equal any data."""


@dataclass
class FindUnanswered(_ExampleStep[list[str]]):
    """Give those of the names that hold `...`."""

    names: list[str]

    def read(self, value: Any) -> list[str]:
        if type(value) is not list:
            raise Garbled
        return value


@dataclass
class RaiseAgain(Operation[None]):
    """Raise the last example's exception, if any, so that it can be examined like any other."""

    label = "raise_again"
