"""Keeping what a test returns, which pytest and unittest throw away."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import pytest

from grader.checks.authors.returned import Unmet, judge_returned


class ReturnPlugin:
    """Wraps each test just before it is called, so that it can be judged by its value too."""

    def __init__(self) -> None:
        self._returned: dict[pytest.Item, tuple[Any, object]] = {}  # the function, and its value

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if not isinstance(item, pytest.Function):
            return
        test = item.obj
        item.obj = _telling(test, lambda value: self._returned.update({item: (test, value)}))
        if hasattr(case := getattr(test, "__self__", None), "asyncSetUp"):
            setattr(case, item.name, item.obj)  # pytest leaves it to unittest to find such a test

    def failure(self, item: pytest.Item) -> Unmet | None:
        """Return why a test that has run to its end fails all the same, if it does."""
        if item in self._returned:
            test, value = self._returned.pop(item)
            try:
                judge_returned(value, test, item.nodeid.partition("[")[0], "test")
            except Unmet as unmet:
                return unmet
        return None


def _telling(test: Any, tell: Callable[[object], None]) -> Callable[..., Any]:
    @wraps(test)
    def call(*args: Any, **kwargs: Any) -> None:
        tell(test(*args, **kwargs))

    @wraps(test)
    async def call_async(*args: Any, **kwargs: Any) -> None:
        tell(await test(*args, **kwargs))

    return call_async if inspect.iscoroutinefunction(test) else call
