"""Tests that belong to a question of an otter assignment: their marker, and the fixture `env`."""

from collections.abc import Generator, Iterator, MutableMapping
from dataclasses import replace
from typing import Any

import pytest

from grader.checks import CheckOptions
from grader.checks.authors.placeholder import Placeholder
from grader.sandbox import faults
from grader.sandbox.operations.modules import ListNames
from grader.sandbox.operations.notebook import EnterQuestion
from grader.sandbox.session import Session


def with_question(options: CheckOptions, item: pytest.Item) -> CheckOptions:
    """Add to the options what `@pytest.mark.question("q1", all_or_nothing=True)` says."""
    marker = item.get_closest_marker("question")
    if not (marker and marker.args):
        return options
    all_or_nothing = bool(marker.kwargs.get("all_or_nothing"))
    return replace(options, question=str(marker.args[0]), all_or_nothing=all_or_nothing)


class Variables(MutableMapping[str, Any]):
    """The student's top-level names. Each is fetched when it is asked for."""

    def __init__(self, session: Session, unanswered: list[str]) -> None:
        self._session, self._unanswered = session, unanswered

    def __getitem__(self, name: str) -> Any:
        try:
            value = self._session.look_up(name)
        except faults.UndefinedName:
            raise KeyError(name) from None
        if value is ...:
            self._unanswered.append(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self._session.module, name, value)

    def __delitem__(self, name: str) -> None:
        delattr(self._session.module, name)

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _names(self) -> list[str]:
        return list(self._session.perform(ListNames(self._session.module)))


class QuestionPlugin:
    """Provides `env`, and says so when a test fails on a variable that still holds `...`."""

    def __init__(self, session: Session, placeholder: Placeholder | None) -> None:
        self._session, self._placeholder = session, placeholder
        self._unanswered: list[str] = []

    @pytest.fixture
    def env(self, request: pytest.FixtureRequest) -> Any:
        """Give the student's variables, as they were at the check of the test's question."""
        if self._placeholder:
            return self._placeholder.use()
        if question := with_question(CheckOptions(), request.node).question:
            self._session.perform(EnterQuestion(self._session.module, question))
        return Variables(self._session, self._unanswered)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        try:
            yield
        except Exception:
            if self._unanswered:
                raise AssertionError(faults.unanswered(self._unanswered[0]).message) from None
            raise
