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
    """A `pathlib.Path`."""

    text: str


class Stream(NamedTuple):
    """A copy of a StringIO or a BytesIO."""

    kind: str
    content: str | bytes | None  # None once it is closed
    position: int


class StudentClass(NamedTuple):
    """A class in the child. `info` is a ClassInfo, here and below."""

    info: Any


class StudentObject(NamedTuple):
    """An object in the child."""

    number: int
    info: Any
    inside: Any  # the plain value that it holds, as a named tuple or an IntEnum does
    member: Any  # an enum member's name, or the dict behind a view


class StudentError(NamedTuple):
    """An exception in the child."""

    number: int
    info: Any
    args: Any
    message: str
    traceback: list[Place]


class GlobalName(NamedTuple):
    """A name in the student's module. `module:name` is a library's, and "" is the module itself."""

    name: str


class PlainType(NamedTuple):
    """A built-in type, such as `int`."""

    name: str


class DictView(NamedTuple):
    """A dict's keys, values or items."""

    kind: str
    source: Any


class NamedValues(NamedTuple):
    """A named tuple."""

    name: str
    fields: Any
    values: Any


class CheckObject(NamedTuple):
    """A check's object, with the special methods that the student's code may use."""

    number: int
    name: str
    methods: list[str]


class CheckErrorClass(NamedTuple):
    """A check's exception class."""

    lineage: Lineage


class CheckError(NamedTuple):
    """A check's exception."""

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
    """Return the reference of this name and these fields, or raise Garbled."""
    return cast(Reference, _REFERENCES.read(name, fields))
