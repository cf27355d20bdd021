"""Running a doctest's examples, one at a time. The handlers are in child/doctests.py."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.sandbox.operations import Operation, Value
from grader.values.wire import Flat, Garbled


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
    as_cell: bool = False  # they use the module's own names, and may not write to stderr

    label = "begin_examples"
    is_mirrored = True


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


class Held(NamedTuple):
    """A value that the child keeps, by its number."""

    number: int
    constant: list[Flat] | None  # holds its copy, if it is small and can't change


class Evaluated(NamedTuple):
    """What came of a piece of an example."""

    output: str
    exception: str | None
    values: list[Held | None]  # the exception, or the expression's value, or the wanted names'


@dataclass
class EvaluatePiece(_ExampleStep[Evaluated]):
    """Run a piece of an example, in one of `compile`'s modes.

    `given` is a pickle, as bulk data, of three dicts: globals to set first, the piece's local
    variables, and values to keep by number. With None for the first, it sees only the built-ins.
    """

    source: str
    mode: str
    given: str
    wanted: list[str]

    def read(self, value: Any) -> Evaluated:
        match value:
            case (str(output), str() | None as exception, list(values)):
                is_single = exception is not None or self.mode == "eval"
                if len(values) == (1 if is_single else len(self.wanted)):
                    held = [_held(each) if each or is_single else None for each in values]
                    return Evaluated(output, exception, held)
        raise Garbled


@dataclass
class _AboutValue(Operation[Value]):
    doctest: str
    number: int

    is_chore = True


@dataclass
class CopyValue(_AboutValue[Flat]):
    """Give the flat form of a value, or with `keys_only` that of a mapping's keys."""

    keys_only: bool


class ListItems(_AboutValue[list[Held] | int | None]):
    """Give the items of a container, or None if walking through it would run code.

    For many numbers or texts, give the number of a value whose copy holds them.
    """

    def read(self, value: Any) -> list[Held] | int | None:
        if type(value) not in (list, int, type(None)):
            raise Garbled
        return list(map(_held, value)) if type(value) is list else value


def _held(value: Any) -> Held:
    match value:
        case (int(number), None | [_] as constant):
            return Held(number, constant)
    raise Garbled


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
