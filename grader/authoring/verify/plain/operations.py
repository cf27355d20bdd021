"""What a child is asked, to run checks with no boundary, and what it answers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.sandbox.operations import Operation

COURSE = ".course"  # in the child's folder. It holds the exercise's two folders of checks


class PlainVerdict(NamedTuple):
    """How a check went with no boundary. A check that can't be run so has none."""

    passed: bool
    error: str = ""  # what it raised
    # It may have failed only because something of grade's is missing here, or is only imitated.
    is_doubtful: bool = False
    # The answer's own operator was asked about the check's data, which grade doesn't allow.
    met_guard: bool = False


@dataclass
class LoadAnswer(Operation[None]):
    """Put another file in the answer's place, and load it."""

    source: bytes
    provided: bytes


@dataclass
class _RunPlainly(Operation[dict[str, PlainVerdict]]):
    folders: list[str]  # of the checks: their own first
    is_watched: bool  # look out for guards, which is slow

    def read(self, value: Any) -> dict[str, PlainVerdict]:
        return {name: PlainVerdict(*fields) for name, fields in value.items()}


@dataclass
class RunSuite(_RunPlainly):
    """Run the tests that have these ids, of those in some files."""

    files: list[str]
    tests: list[str]


@dataclass
class RunProperties(_RunPlainly):
    """Run some properties, each on its listed examples if it has any."""

    examples: dict[str, list[bytes] | None]  # by the function's name
    reference: bytes | None
    provided: bytes
