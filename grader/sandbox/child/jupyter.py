"""What a Jupyter kernel does for a notebook's code, and plain Python doesn't."""

from inspect import CO_COROUTINE
from types import CodeType, ModuleType
from typing import Any


def prepare(module: ModuleType) -> None:
    """Before a notebook's first statement, each time that it is loaded."""
    vars(module)["display"] = print


def run(statement: CodeType, namespace: dict[str, Any]) -> None:
    """One top-level statement, which may `await`."""
    coroutine = eval(statement, namespace)
    if statement.co_flags & CO_COROUTINE:
        import asyncio

        asyncio.run(coroutine)
