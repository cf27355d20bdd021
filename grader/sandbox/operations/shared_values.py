"""Keeping a result alike on both sides. The handlers are in child/shared_values.py."""

from dataclasses import dataclass
from typing import Any

from grader.sandbox.operations import Operation
from grader.values.wire import Garbled


@dataclass
class ShareResult(Operation[int]):
    """Start to watch the value that the last operation gave. Gives that value's number."""

    def read(self, value: Any) -> int:
        if not isinstance(value, int):
            raise Garbled
        return value


@dataclass
class ExchangeChanges(Operation[dict[int, Any]]):
    """Make these changes to the watched values, and give those that the child's code has made."""

    changes: dict[int, Any]  # the new values, by their numbers

    def read(self, value: Any) -> dict[int, Any]:
        if not isinstance(value, dict):
            raise Garbled
        return value
