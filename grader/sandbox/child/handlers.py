"""How a feature's operation finds its handler in the child, and what the handler is given."""

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from grader.sandbox import protocol
from grader.sandbox.child.load.loader import ModuleLoader
from grader.sandbox.operations import Operation


class ChildContext:
    """The submission in this child."""

    def __init__(
        self,
        load: protocol.Load,
        module: Callable[[], ModuleType],
        tell: Callable[[protocol.Reply], None],
        after_reload: Callable[[], None],
    ) -> None:
        self.load = load
        self.module = module  # gives the student's, and first loads it if that was put off
        self.tell = tell  # sends the grader a message that gets no answer
        self.after_reload = after_reload
        self.loader = ModuleLoader(load)
        self.folder = os.getcwd()  # the scratch folder, wherever the student's code goes later
        self.is_loaded = not load.deferred


Record = TypeVar("Record", bound=Operation[Any])
Handler = Callable[[ChildContext, Record], object]

HANDLERS: dict[str, tuple[type[Operation[Any]], Handler[Any]]] = {}  # by the operations' tags


def handles(kind: type[Record]) -> Callable[[Handler[Record]], Handler[Record]]:
    """Mark a function as the handler of an operation. What it returns or raises crosses back."""

    def register(handler: Handler[Record]) -> Handler[Record]:
        HANDLERS[kind.tag] = kind, handler
        return handler

    return register
