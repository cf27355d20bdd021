"""What passes between the engine and a checker: pickles one way, and JSON the other."""

from dataclasses import dataclass, replace
from json import dumps, loads  # by name, since a test may patch the module
from typing import Any, Literal

import msgspec
from msgspec import Struct

from grader.checks.context import CheckContext
from grader.engine.checker.recording import Recording
from grader.engine.fingerprint import AllowedFiles, FileUse


@dataclass(frozen=True)
class SentContext:
    """A CheckContext without its children, which stay with the engine, and without the cases."""

    context: CheckContext
    has_children: bool
    has_reference: bool

    @classmethod
    def of(cls, context: CheckContext) -> "SentContext":
        exercise = replace(context.exercise, cases=(), subject_cases=())
        bare = replace(context, exercise=exercise, children=None, reference=None)
        return cls(bare, context.children is not None, context.reference is not None)


@dataclass(frozen=True)
class LoadFiles:
    """Tells a new checker which of the author's files to load, and what it may use."""

    kind: str
    hidden: bool
    context: SentContext
    folder: str  # the checker's own
    scratch_root: str
    libraries: list[str]
    allowed_files: AllowedFiles
    recording: Recording | None  # of the last time that these files were loaded


@dataclass(frozen=True)
class Task:
    """Tells a checker to call a method of what it has loaded."""

    method: str
    args: tuple[Any, ...]
    context: SentContext


class TakeChild(Struct, tag=True):
    """Asks for a child. The engine answers with a Loading, and then with its transport."""

    of_reference: bool


class AskChild(Struct, tag=True):
    """Asks the engine to call a method of a child, and to answer with its result or error."""

    folder: str
    method: Literal["look", "cause_of_death", "stop"]


class Done(Struct, tag=True):
    """A checker's last word on a request."""

    result: Any
    error: tuple[str, str] | None  # the name of a GradeError's class, and its message
    uses: list[FileUse]
    refused: list[FileUse]
    reusable: bool  # the loaded checker may be copied for another task
    recording: Recording | None = None  # of what a child said while the files were loaded


FromChecker = TakeChild | AskChild | Done


def encode(message: FromChecker) -> bytes:
    # Not msgspec's own JSON, which refuses the lone surrogates that text and paths can hold.
    return dumps(msgspec.to_builtins(message)).encode()


def decode(data: bytes) -> FromChecker:
    message: FromChecker = msgspec.convert(loads(data), FromChecker)
    return message
