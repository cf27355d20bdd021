"""`subprocess` in a suite. No process starts: the student's child runs the file instead.

The program runs from start to end in one go, once a test asks for any result of it.
"""

import inspect
import io
import os
import subprocess
import sys
from collections.abc import Callable
from types import GenericAlias
from typing import Any, ClassVar

from grader.checks.authors.placeholder import Placeholder
from grader.checks.programs.dialogue import Dialogue
from grader.checks.suites.command_line import NO_PROCESS, CommandLines
from grader.sandbox.session import Session

_SIGNATURE = inspect.signature(subprocess.Popen)
_OTHER_WAYS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
_OUTPUT, _ERRORS = ("prompt", "output"), ("errors", "traceback")
_NO_CONVERSATION = (
    "A test can't take turns with the student's program. Give it all its input first, as "
    "`communicate` and `subprocess.run(input=...)` do."
)


def install(session: Session, commands: CommandLines, placeholder: Placeholder | None) -> None:
    """Replace `Popen`, which all of `subprocess` uses, and refuse other ways to start a process."""

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in _OTHER_WAYS:
            session.refuse(NO_PROCESS)

    sys.addaudithook(audit)
    Popen.session, Popen.commands, Popen.placeholder = session, commands, placeholder
    vars(subprocess)["Popen"] = Popen


class Popen:
    """Stands in for `subprocess.Popen`."""

    session: ClassVar[Session]
    commands: ClassVar[CommandLines]
    placeholder: ClassVar[Placeholder | None]
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        given = self._given = _SIGNATURE.bind(*args, **kwargs).arguments
        if given.get("executable") or given.get("preexec_fn") or given.get("pass_fds"):
            self.session.refuse(f"{NO_PROCESS} Remove `executable`, `preexec_fn` and `pass_fds`.")
        self.args = given["args"]
        self.returncode: int | None = None
        self._command = self.commands.read(
            self.args, bool(given.get("shell")), given.get("cwd"), given.get("env")
        )
        self._is_text = any(map(given.get, ("text", "universal_newlines", "encoding", "errors")))
        self._encoding = given.get("encoding") or "utf-8"
        self._dialogue: Dialogue | None = None
        self._typed = bytearray()
        self.stdin = self._pipe("stdin", io.BufferedWriter(_Input(self._type)))
        self.stdout = self._pipe("stdout", io.BufferedReader(_Output(lambda: self._said("stdout"))))
        self.stderr = self._pipe("stderr", io.BufferedReader(_Output(lambda: self._said("stderr"))))
        if self.stdin is None:
            self._typed += _content_of(given.get("stdin"))
            self.wait()

    def __enter__(self) -> "Popen":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self._close_input()
            self.wait()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self.session.refuse(f"{NO_PROCESS} So a `Popen` has no `{name}`.")

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        """Give the input, and return the output. The exercise's limits replace the `timeout`."""
        if input and self.stdin:
            self.stdin.write(input)
        self._close_input()
        self.wait()
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: float | None = None) -> int:
        if self.poll() is None and timeout is not None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        if self.returncode is None:
            self.session.refuse(_NO_CONVERSATION)
        return self.returncode

    def poll(self) -> int | None:
        """Return the exit status, or None if it would be waiting for more input."""
        if self._dialogue is None and self.returncode is None:
            self._run()
        return self.returncode

    def kill(self) -> None:
        self.send_signal(9)

    def terminate(self) -> None:
        self.send_signal(15)

    def send_signal(self, number: int) -> None:
        has_ended = self.returncode is not None or self.session.fault or self.session.refused
        if not has_ended and self.poll() is None:
            self.session.refuse(_NO_CONVERSATION)

    def _run(self) -> None:
        is_open = self.stdin is not None and not self.stdin.closed
        if is_open:
            self.stdin.flush()
        typed = self._command.stdin or bytes(self._typed)  # a shell's `<` comes before a pipe
        dialogue = self._dialogue = Dialogue(self._command._replace(stdin=typed))
        if self.placeholder:
            self.placeholder.use()
            self.returncode = 0
            return
        status = dialogue.run(self.session).status
        if is_open and dialogue.asked_past_end:  # it has been told of an end that has not come
            self.session.refuse(_NO_CONVERSATION)
        self.returncode = status
        for name in ("stdout", "stderr"):
            _pass_on(self._said(name), self._given.get(name), getattr(sys, name))

    def _said(self, name: str) -> bytes:
        self.wait()
        assert self._dialogue
        if self._given.get("stderr") == subprocess.STDOUT:
            return self._dialogue.data(*_OUTPUT, *_ERRORS) if name == "stdout" else b""
        return self._dialogue.data(*(_OUTPUT if name == "stdout" else _ERRORS))

    def _type(self, data: bytes) -> None:
        self._typed += data

    def _close_input(self) -> None:
        if self.stdin:
            self.stdin.close()

    def _pipe(self, name: str, stream: Any) -> Any:
        if self._given.get(name) != subprocess.PIPE:
            return None
        if not self._is_text:
            return stream
        return io.TextIOWrapper(stream, self._encoding, self._given.get("errors"))


class _Input(io.RawIOBase):
    def __init__(self, take: Callable[[bytes], None]) -> None:
        self._take = take

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._take(bytes(data))
        return len(data)


class _Output(io.RawIOBase):
    def __init__(self, fetch: Callable[[], bytes]) -> None:
        self._fetch = fetch
        self._content: io.BytesIO | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._content = self._content or io.BytesIO(self._fetch())
        return self._content.readinto(buffer)


def _descriptor(target: Any) -> int:
    """Return a file's descriptor. It is negative for `PIPE`, `STDOUT` and `DEVNULL`."""
    return target if isinstance(target, int) else int(target.fileno())


def _content_of(stdin: Any) -> bytes:
    if stdin is None or _descriptor(stdin) < 0:
        return b""
    with open(_descriptor(stdin), "rb", closefd=False) as file:
        return file.read()


def _pass_on(data: bytes, target: Any, inherited: Any) -> None:
    if target is None:
        inherited.write(data.decode(errors="replace"))
    elif _descriptor(target) >= 0:
        os.write(_descriptor(target), data)
