"""Every message between the grader and a child. Both sides import this module.

    Confine  ->  Ready | Broken
    Compile  ->  Compiled            once for each submission
    PreparePlots  ->  PlotsReady     if it uses matplotlib
    Import   ->  Imported            if it uses installed libraries
    Load     ->  Loaded              from here on, the child is the student's
    Renew    ->  Loaded | Spoilt     between checks, if its code is self-contained
    Begin                            a check starts; there is no reply
    Operate  ->  Result | NoSuchFunction | Unsendable
    Examine  ->  Examined            once an exception has failed a check

In a survey, the child sends Reached, Sleeps and AsksForInput as it loads. In a traced call, it
sends LineStarts, CallEnds and Lingers. As a program runs, it sends Said and InputEnded, and before
it uses a test's object, Printed. None of these gets an answer.

While it works on an Operate, the child may send CallBack or UseObject, and gets an Answer. Before
that Answer, it may get another Operate. Any request can end in OutOfMemory.

Where a check has a mirror, each of those messages has its `update`, or None if nothing is new.
"""

from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

from grader.values import wire
from grader.values.wire import Flat

Finding = tuple[str, int, str]  # a file, a line, and what was found there
Place = tuple[str, int, str]  # a file, a line, and the function that it is in
NameFlow = tuple[int, list[str], list[str]]  # a statement's line, and the names it uses and sets

TOLD_LINES = 1000  # how many lines of a traced call are told one by one
WATCHED_LINES = 256_000  # after this many, the call runs on untraced


class Confine(NamedTuple):
    """Move into the scratch folder, and take on the limits and the kernel's guards."""

    folder: str
    cpu_seconds: float
    memory_mb: int


class Ready(NamedTuple):
    """The child is confined."""

    limits_held: bool  # whether the system enforces the memory limit


class Broken(NamedTuple):
    """The child could not confine itself."""

    reason: str


class Compile(NamedTuple):
    """Compile and read the submission, without running it."""

    filename: str
    sources: Flat  # the bytes of each Python file, by name
    provided: Flat
    forbid: list[str]
    entry_points: list[str]
    given_files: list[str]
    graded: list[str]  # the functions that the exercise names
    is_notebook: bool
    is_alone: bool = False  # one ordinary module, beside nothing that could pose as a library


class Compiled(NamedTuple):
    """The submission's code, and what was found in its source."""

    code: str  # the grader passes it on to later children, and never opens it
    syntax_errors: list[Finding]  # of the main file
    all_parse: bool  # the other files too
    forbidden_uses: list[Finding]
    breakpoints: list[Finding]
    edited_copies: list[Finding]  # of provided definitions
    not_imported: list[Finding]  # provided names, which plain Python would not know
    class_names: list[str]
    provided_names: list[str]
    provided_error: str
    libraries: list[str]
    name_flow: list[NameFlow]  # of a notebook
    is_self_contained: bool  # it is proved to change nothing outside its own module


class PreparePlots(NamedTuple):
    """Import matplotlib, with the list of fonts that an earlier child made."""

    font_lists: list[tuple[str, str]]  # matplotlib's files, each with its name


class PlotsReady(NamedTuple):
    """Matplotlib has been imported, if it can be."""

    font_lists: list[tuple[str, str]]  # those that it made, if it was given none


class Import(NamedTuple):
    """Import these modules, before the student's clock starts."""

    libraries: list[str]


class Imported(NamedTuple):
    """The modules have been imported, as far as they can be."""

    unreadable: str = ""  # a part of an installed package that the child was refused


class Load(NamedTuple):
    """Run the submission's top level."""

    module: str
    code: str
    helpers: list[str]
    is_notebook: bool
    cell_starts: list[int]  # the first line of each
    cell_seed: tuple[int, str | None] | None  # and the variable to set to it, if any
    left_out: list[int]  # the numbers of the statements to skip
    survey: bool  # whether to tell of each statement, so that one which never ends can be skipped
    deferred: bool  # the top level waits until something needs the module
    seconds: float  # the limits on a call and on a check
    check_seconds: float


class Reached(NamedTuple):
    """A top-level statement is about to run."""

    number: int
    file: str
    line: int


class Sleeps(NamedTuple):
    """A top-level statement is about to sleep."""

    seconds: float


class AsksForInput(NamedTuple):
    """A top-level statement keeps asking for input, although there is none."""


class Loaded(NamedTuple):
    """The top level has run."""

    names: list[str]
    failures: list[tuple[int, str, str, list[Place]]]  # line, exception, message, traceback
    rebound: list[tuple[str, int]]  # in a survey: names of functions and classes, and where


class Renew(NamedTuple):
    """Forget the last check, and run the top level again as a new child would."""


class Spoilt(NamedTuple):
    """The last check may have left a trace, so the child can't be renewed."""


class Begin(NamedTuple):
    """A check starts. The child forgets what an earlier one left behind."""

    classes: list[str]  # those whose objects take operators
    echo: bool  # whether each Result carries what was printed
    kept_objects: int  # how many of the check's objects that the child has met are still alive
    traced: bool  # whether each call is told line by line
    # Empty if there is no mirror. A `fresh` one starts empty. So does a `lasting` one, which drops
    # nothing. A `resumed` one starts as the last lasting one ended.
    mirroring: str = ""
    stateful: Sequence[str] = ()  # the provided classes whose objects stay where they were made
    tallies: Sequence[str] = ()  # the counters and logs in provided.py that are mirrored


class Operate(NamedTuple):
    """Apply one of Python's operators, or do a feature's operation."""

    operation: str  # a special method such as `__call__`, or the `tag` of a record in operations/
    args: Flat
    kwargs: Flat
    update: Flat = None


class Result(NamedTuple):
    """What an Operate returned or raised, and what else it did."""

    raised: bool
    value: Flat
    update: Flat
    changed_argument: bool  # said only where there is no mirror to show it
    same_as: int  # the position of the argument that is itself the value, or -1
    printed: list[str]  # to standard output and error; empty unless there is something to echo


class NoSuchFunction(NamedTuple):
    """The submission doesn't define the function that was to be called."""


class Unsendable(NamedTuple):
    """The result can't cross."""

    reason: str
    is_unsupported: bool = False  # by its type, so it may well be right


class OutOfMemory(NamedTuple):
    """The child has reached its memory limit."""


class Examine(NamedTuple):
    """Look at the line that raised an exception."""

    error: int  # its number among the child's objects


class Examined(NamedTuple):
    """What the line that raised an exception held."""

    values: list[str]  # on the line that raised, each as `name = value`
    clue: str  # may be empty


class LineStarts(NamedTuple):
    """A traced call has reached a statement."""

    place: Place
    depth: int  # among the student's own calls, from 1
    loops: list[int]  # the first lines of those that it is in
    changes: list[tuple[str, str]]  # variables and their values, since this call's last event


class CallEnds(NamedTuple):
    """A traced call ends."""

    place: Place
    depth: int
    changes: list[tuple[str, str]]
    ending: str  # `returned`, `ran out` of lines, `ended` (either), or `left` by a raise or a yield
    value: str
    single_turn_loop: int  # the line of a loop that it returned from, and that can't repeat; or 0


class Lingers(NamedTuple):
    """Where a long call has spent the second half of its lines so far."""

    place: Place
    is_loop: bool
    lines: int
    values: list[str]


class Said(NamedTuple):
    """More of what has passed through a program's terminal."""

    parts: list[tuple[str, str]]  # where each came from, and its bytes as Latin-1


class InputEnded(NamedTuple):
    """A program has asked for more input than it was given."""


class Printed(NamedTuple):
    """What has been printed so far, which must come before what a test's own function prints."""

    printed: list[str]


class CallBack(NamedTuple):
    """The short form of UseObject, for the commonest message: a judge, called with text."""

    number: int
    args: list[Any]
    update: Flat


class UseObject(NamedTuple):
    """The student's code uses an object that the check gave it."""

    operation: str
    args: Flat
    kwargs: Flat
    update: Flat


class Answer(NamedTuple):
    """What the check's object returned or raised."""

    raised: bool
    value: Flat
    update: Flat


Progress = Reached | Sleeps | AsksForInput
Tracing = LineStarts | CallEnds | Lingers
Talk = Said | InputEnded
Request = (Confine | Compile | PreparePlots | Import | Load | Renew) | (
    Begin | Operate | Examine | Answer
)
Reply = (
    (Ready | Broken | Compiled | PlotsReady | Imported | Progress | Loaded | Spoilt)
    | (Result | NoSuchFunction | Unsendable | OutOfMemory)
    | (CallBack | UseObject)
    | (Examined | Tracing | Talk | Printed)
)


_FieldTest = Callable[[Any], bool]


class RecordReader:
    """Reads named tuples from fields that may be forged, and holds each to its annotation."""

    def __init__(self, kinds: UnionType) -> None:
        self._kinds = {
            kind.__name__: (kind, len(kind._fields), _tests_of_fields(kind))
            for kind in get_args(kinds)
        }

    def read(self, name: Any, fields: Sequence[Any]) -> Any:
        """Return the record of this name and these fields, or raise Garbled."""
        if type(name) is not str or name not in self._kinds:
            raise wire.Garbled
        kind, length, tests = self._kinds[name]
        if len(fields) != length:
            raise wire.Garbled
        for index, test in tests:
            if not test(fields[index]):
                raise wire.Garbled
        return tuple.__new__(kind, fields)


def _tests_of_fields(kind: type) -> list[tuple[int, _FieldTest]]:
    annotations = enumerate(kind.__annotations__.values())
    return [(index, _test_for(each)) for index, each in annotations if each is not Any]


def _test_for(annotation: Any) -> _FieldTest:
    if annotation is Any:
        return lambda value: True
    origin = get_origin(annotation)
    if origin is None or annotation == list[Any]:
        kind = origin or annotation
        return lambda value: type(value) is kind
    if origin is tuple and get_args(annotation)[-1] is ...:
        each = _test_for(get_args(annotation)[0])
        return lambda value: type(value) is tuple and all(map(each, value))
    tests = [_test_for(argument) for argument in get_args(annotation)]
    if origin is UnionType:
        return lambda value: any(test(value) for test in tests)
    if origin is list:
        return lambda value: type(value) is list and all(map(tests[0], value))
    return lambda value: (
        type(value) in (list, tuple)
        and len(value) == len(tests)
        and all(test(item) for test, item in zip(tests, value, strict=True))
    )


_REQUESTS = {kind.__name__: kind for kind in Request.__args__}
_REPLIES = RecordReader(Reply)


def encode(message: Request | Reply) -> bytes:
    """Return a message's bytes, with its length in front."""
    return wire.pack(type(message).__name__, *message)


def decode_request(body: bytes | bytearray) -> Request:
    """Read a message from the grader. A child trusts it, so the fields are not checked."""
    parts = wire.unpack(body)
    request: Request = tuple.__new__(_REQUESTS[parts[0]], parts[1:])
    return request


def decode_reply(body: bytes | bytearray) -> Reply:
    """Read a message from a child. Raise Garbled unless every field is of its declared type."""
    parts = wire.unpack(body)
    reply: Reply = _REPLIES.read(parts[0], parts[1:])
    return reply
