"""What stands in a message for an object that is not plain data. Both sides import this module.

Descriptions are tuples, since a list would be mirrored.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from grader.sandbox.objects import STREAMS
from grader.sandbox.protocol import Place, RecordReader
from grader.values import PROVIDED
from grader.values.wire import Garbled, Ref

Lineage = tuple[tuple[str, str], ...]  # the module and the name of a class, and of its bases


class ClassInfo(NamedTuple):
    """A student's class, as its child describes it. It crosses as a plain tuple."""

    number: int
    module: str
    name: str
    bases: tuple[Any, ...]  # each described like this one
    methods: tuple[str, ...]  # its own special methods
    data: str  # `dict`, `list` or `set`, if its objects can equal one

    def lineage(self) -> Iterator["ClassInfo"]:
        """Yield this class, and each that it inherits from."""
        yield self
        for base in self.bases:
            yield from ClassInfo(*base).lineage()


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
    traceback: tuple[Place, ...]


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
    methods: tuple[str, ...]
    provided: str  # the name of its class, if that is in provided.py


class CheckErrorClass(NamedTuple):
    """A check's exception class."""

    lineage: Lineage


class CheckError(NamedTuple):
    """A check's exception."""

    number: int
    lineage: Lineage
    args: Any


class ProvidedClass(NamedTuple):
    """A class in provided.py, of which each side has a copy."""

    name: str


class ProvidedMember(NamedTuple):
    """A member of an enum in provided.py."""

    name: str
    key: str | int  # the member's name or, for several flags together, their value


class ProvidedTuple(NamedTuple):
    """A named tuple of a class in provided.py."""

    name: str
    values: Any


class ProvidedMarker(NamedTuple):
    """A bare `object()` that provided.py has made."""

    path: str


class ErrorDetails(NamedTuple):
    """An exception, with its cause and, if its class is provided, its attributes."""

    error: Any
    cause: Any
    attributes: Any  # pairs of a name and a value


class ShownInstance(NamedTuple):
    """What an instance of a provided class held. Only a failure shows one, and none crosses."""

    name: str
    parts: Any  # each attribute's name, followed by its value


class Omitted(NamedTuple):
    """What a failure shows in place of a cycle, or of the rest of a long chain."""

    text: str


ProvidedReference = ProvidedClass | ProvidedMember | ProvidedTuple
Reference = (
    (YourObject | Dots | FilePath | Stream)
    | (StudentClass | StudentObject | StudentError)
    | (GlobalName | PlainType | DictView | NamedValues | CheckObject | CheckErrorClass | CheckError)
    | (ProvidedReference | ProvidedMarker | ErrorDetails | ShownInstance | Omitted)
)

_REFERENCES = RecordReader(Reference)


def copy_of_stream(stream: Any) -> Stream:
    """Return what stands for a StringIO or a BytesIO."""
    content, position = (None, 0) if stream.closed else (stream.getvalue(), stream.tell())
    return Stream(type(stream).__name__, content, position)


def open_stream(copy: Stream) -> Any:
    """Return a stream like the one that was copied."""
    stream = STREAMS[copy.kind](copy.content)
    stream.seek(min(copy.position, len(copy.content or "")))
    if copy.content is None:
        stream.close()
    return stream


def with_details(error: BaseException, exported: Any) -> Any:
    """Return what crosses for an exception, with its details if it has any."""
    names = vars(error) if type(error).__module__ == PROVIDED else {}
    attributes = tuple((name, value) for name, value in names.items() if name[:1] != "_")
    cause = error.__cause__ if error.__cause__ is not error else None
    is_bare = cause is None and not attributes
    return exported if is_bare else write_reference(ErrorDetails(exported, cause, attributes))


def restore_details(details: ErrorDetails) -> BaseException:
    """Return the exception with its details in place. None of them can hide a method."""
    error, cause, attributes = details
    if not isinstance(error, BaseException):
        raise Garbled
    object.__setattr__(error, "__cause__", cause)
    for name, value in attributes if type(error).__module__ == PROVIDED else ():
        if name[:1] != "_" and not callable(getattr(type(error), name, None)):
            vars(error)[name] = value
    return error


def write_reference(reference: Reference) -> Ref:
    return Ref((type(reference).__name__, *reference))


def read_reference(name: Any, fields: tuple[Any, ...]) -> Reference:
    """Return the reference of this name and these fields, or raise Garbled."""
    return cast(Reference, _REFERENCES.read(name, fields))
