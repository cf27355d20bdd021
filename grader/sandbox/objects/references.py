"""What stands in a message for an object that is not plain data. Both sides import this module."""

from typing import Any, NamedTuple, cast

from grader.sandbox.protocol import Place, RecordReader
from grader.values.wire import Ref

Lineage = list[tuple[str, str]]  # the module and the name of a class, and of each of its bases


class ClassInfo(NamedTuple):
    """A student's class, as its child describes it. It crosses as a plain tuple."""

    number: int
    module: str
    name: str
    bases: list[Any]  # each described like this one
    methods: list[str]  # its own special methods


class YourObject(NamedTuple):
    """An object on its way back to the side that owns it."""

    number: int


class Dots(NamedTuple):
    """`...`, which stands where an answer is still to be written."""


class FilePath(NamedTuple):
    text: str


class Stream(NamedTuple):
    kind: str
    content: str | bytes | None  # None once it is closed
    position: int


class StudentClass(NamedTuple):
    info: Any


class StudentObject(NamedTuple):
    number: int
    info: Any
    inside: Any  # the plain value that it holds, as a named tuple or an IntEnum does
    member: Any  # an enum member's name, or the dict behind a view


class StudentError(NamedTuple):
    number: int
    info: Any
    args: Any
    message: str
    traceback: list[Place]


class GlobalName(NamedTuple):
    """In the student's module. `module:name` is a library's, and "" is the module itself."""

    name: str


class PlainType(NamedTuple):
    name: str


class DictView(NamedTuple):
    kind: str
    source: Any


class NamedValues(NamedTuple):
    """A named tuple."""

    name: str
    fields: Any
    values: Any


class CheckObject(NamedTuple):
    number: int
    name: str
    methods: list[str]


class CheckErrorClass(NamedTuple):
    lineage: Lineage


class CheckError(NamedTuple):
    number: int
    lineage: Lineage
    args: Any


Reference = (
    (YourObject | Dots | FilePath | Stream)
    | (StudentClass | StudentObject | StudentError)
    | (GlobalName | PlainType | DictView | NamedValues | CheckObject | CheckErrorClass | CheckError)
)

_REFERENCES = RecordReader(Reference)


def write_reference(reference: Reference) -> Ref:
    return Ref((type(reference).__name__, *reference))


def read_reference(name: Any, fields: tuple[Any, ...]) -> Reference:
    return cast(Reference, _REFERENCES.read(name, fields))
