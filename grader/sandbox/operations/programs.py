"""Running the student's file as a program. The handlers are in child/programs/running.py."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple, NoReturn

from grader.sandbox.operations import Operation
from grader.values.wire import Garbled

PROGRAM = "<program>"  # stands for a run, where an outcome would name a function
MAX_OUTPUT = 1 << 20  # bytes, from one run


class Command(NamedTuple):
    """All that a child is told of a run."""

    filename: str
    args: tuple[str, ...] = ()
    stdin: bytes = b""
    files: Mapping[str, bytes] = MappingProxyType({})
    folder: str = ""  # where it runs, from the scratch folder
    environment: Mapping[str, str | None] = MappingProxyType({})  # changes; None removes one
    is_isolated: bool = False  # it finds the folder as the first such run did
    module: str = ""  # if the file is named by `-m`

    @property
    def line(self) -> str:
        """The command as it is typed into a shell."""
        start = ["-m", self.module] if self.module else [self.filename]
        return shlex.join(["python", *start, *self.args])

    @property
    def piped_line(self) -> str:
        """The command as it is typed into a shell, with its input piped in."""
        typed = self.stdin.decode(errors="replace")
        escaped = typed.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
        printf = "printf --" if typed.startswith("-") else "printf"
        return f"{printf} {shlex.quote(escaped)} | {self.line}" if typed else self.line


class Ending(NamedTuple):
    """How a run ended."""

    status: int
    crashed: bool  # by an exception, which `RaiseCrash` raises
    written: dict[str, bytes]  # the files that an isolated run made or changed


@dataclass
class RunProgram(Operation[Ending]):
    """Run a file as `__main__`. The child tells what passes through its terminal as it goes."""

    command: Command

    label = PROGRAM
    is_step = True

    def arguments(self) -> tuple[Any, ...]:
        files, environment = dict(self.command.files), dict(self.command.environment)
        return tuple(self.command._replace(files=files, environment=environment))

    @classmethod
    def from_arguments(cls, *arguments: Any) -> "RunProgram":
        return cls(Command(*arguments))

    def read(self, value: Any) -> Ending:
        match value:
            case (int(status), bool(crashed), dict(written)) if _are_files(written):
                return Ending(status, crashed, written)
        raise Garbled


@dataclass
class RaiseCrash(Operation[NoReturn]):
    """Raise the exception that ended the last run, so that it can be examined like any other."""

    is_chore = True

    def read(self, value: Any) -> NoReturn:
        raise Garbled


@dataclass
class ReadFile(Operation[bytes | None]):
    """Give the start of a file in the child's folder, or None if there is no such file."""

    name: str

    is_chore = True

    def read(self, value: Any) -> bytes | None:
        if value is None or type(value) is bytes:
            return value
        raise Garbled


def _are_files(files: dict[Any, Any]) -> bool:
    return all(type(name) is str and type(data) is bytes for name, data in files.items())
