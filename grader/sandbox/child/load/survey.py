"""The first loading of a submission, in which the child tells the grader how far it has come."""

import builtins
import dis
import sys
import time
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from inspect import unwrap
from types import CodeType
from typing import Any

from grader.sandbox.child.wrapping import wrap
from grader.sandbox.protocol import AsksForInput, Progress, Reached, Sleeps

_MOST_QUESTIONS = 100  # a `for` loop may ask a few times, and carry on with defaults


class Survey:
    """A watch on the first load, which reports each statement, sleep and endless `input`.

    It also notes where a function or a class loses its name to something else.
    """

    def __init__(self, tell: Callable[[Progress], None]) -> None:
        self._tell = tell
        self._questions = 0
        self._current: Reached | None = None
        self.rebound: dict[str, int] = {}  # the last line that did so, by name
        self._lost: dict[str, list[object]] = {}  # what that name stood for before

    @contextmanager
    def of_file(self) -> Iterator[None]:
        """Watch `time.sleep` and `input` while the file loads."""
        with _replacing(time, "sleep", self._sleep), _replacing(builtins, "input", self._input):
            yield

    @contextmanager
    def of_statement(
        self, statement: Reached, code: CodeType, namespace: dict[str, Any]
    ) -> Iterator[None]:
        """Report that a statement is reached, and afterwards note the names that it rebound."""
        importing, self._current = self._current, statement
        self._tell(statement)
        self._questions = 0
        names = list(namespace) if ("*",) in code.co_consts else code.co_names
        own = [] if importing else [name for name in names if _is_defined_in(namespace, name)]
        before = {name: namespace[name] for name in own}
        try:
            yield
        finally:
            self._current = importing
            if importing and not isinstance(sys.exc_info()[1], MemoryError):
                self._tell(importing)  # the helper module's statement is over
            for name, old in before.items():
                new = namespace.get(name)
                is_wrapped = callable(new) and new is not old and _reads(code, name)
                if new is not old and not is_wrapped:
                    self.rebound[name] = statement.line
                    self._lost.setdefault(name, []).append(old)
            for name in () if importing else self._lost.keys() & {*names}:
                if any(_leads_to(namespace.get(name), old) for old in self._lost[name]):
                    del self.rebound[name], self._lost[name]  # it has been put back

    def _sleep(self, real: Callable[[float], None], seconds: float) -> None:
        if isinstance(seconds, int | float) and seconds > 0:
            self._tell(Sleeps(float(seconds)))
        real(seconds)

    def _input(self, real: Callable[..., str], *prompt: object) -> str:
        try:
            return real(*prompt)
        except EOFError:
            self._questions += 1
            if self._questions == _MOST_QUESTIONS:
                self._tell(AsksForInput())
            raise


def _is_defined_in(namespace: dict[str, Any], name: str) -> bool:
    """Whether it is one of the module's own functions or classes."""
    value = namespace.get(name)
    with suppress(Exception):
        return callable(value) and value.__module__ == namespace["__name__"]
    return False


def _leads_to(value: Any, function: object) -> bool:
    """Whether a value is this function, or a decorator's wrapper around it."""
    with suppress(Exception):
        return unwrap(value, stop=lambda each: each is function) is function
    return False


def _reads(code: CodeType, name: str) -> bool:
    """Whether the code reads the name, as `f = cache(f)` does, which loses nothing."""
    steps = dis.get_instructions(code)
    return any(step.opname == "LOAD_NAME" and step.argval == name for step in steps)


@contextmanager
def _replacing(module: Any, name: str, replacement: Callable[..., Any]) -> Iterator[None]:
    """Replace a function for this thread.

    The replacement gets the real one as its first argument. The student's code may keep what it
    finds there, which afterwards acts as the real one.
    """
    original, thread = getattr(module, name), get_ident()

    def handle(real: Callable[..., Any], *args: Any) -> Any:
        return replacement(real, *args) if get_ident() == thread else real(*args)

    wrap(module, name, handle)
    stand_in = getattr(module, name)
    try:
        yield
    finally:
        thread = 0
        if getattr(module, name, None) is stand_in:
            setattr(module, name, original)
