"""Running an author's tests with pytest as it comes, on the answer in this process."""

import math
import os
from collections import Counter
from collections.abc import Generator
from itertools import count
from pathlib import Path
from typing import Any

import pytest

from grader.authoring.verify.plain.child.running import authors_folders, run_file
from grader.authoring.verify.plain.child.watching import watching
from grader.authoring.verify.plain.operations import RunSuite
from grader.checks.suites.gradescope import library
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.notebook import questions

_UNUSED = "cacheprovider doctest faulthandler junitxml pastebin stepwise"
_OPTIONS = [
    *(f"-pno:{name}" for name in _UNUSED.split()),
    *("-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--import-mode=importlib"),
    *("--disable-plugin-autoload", "--capture=sys", "--tb=no", "--disable-warnings", "-qq"),
]
_FOLDER_NUMBERS = count()
_NOT_RUN = pytest.skip.Exception, pytest.xfail.Exception, pytest.FixtureLookupError


class _Plugin:
    """Picks the tests that are asked for, and notes their verdicts."""

    def __init__(self, child: ChildContext, request: RunSuite) -> None:
        self._child, self._request = child, request
        self._ids: dict[pytest.Item, str] = {}
        self._errors: list[BaseException] = []
        self._lost_points: AssertionError | None = None
        self.verdicts: dict[str, Any] = {}

    @pytest.fixture
    def tmp_path(self) -> Path:
        path = Path(self._child.folder, f"test{next(_FOLDER_NUMBERS)}")
        path.mkdir()
        return path

    @pytest.fixture
    def env(self, request: pytest.FixtureRequest) -> dict[str, Any]:
        if (marker := request.node.get_closest_marker("question")) and marker.args:
            questions.enter(self._child.module(), str(marker.args[0]))
        return vars(self._child.module())

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        seen = Counter[str]()
        for item in items:  # as in grade, parameters go by their position
            name, bracket, _ = item.nodeid.partition("[")
            seen[name] += 1
            self._ids[item] = f"{name}[{seen[name]}]" if bracket else name
        items[:] = [item for item in items if self._ids[item] in self._request.tests]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        os.chdir(self._child.folder)
        self._errors, self._lost_points = [], None
        with watching(self._request.is_watched) as watch:
            result = yield
        error = self._errors[0] if self._errors else self._lost_points
        if not isinstance(error, _NOT_RUN) and (verdict := watch.verdict(error)):
            self.verdicts[self._ids[item]] = tuple(verdict)
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """Note it if a test for Gradescope sets a score below its weight."""
        test = getattr(item, "obj", None)
        yield
        score, weight = library.take_score(test), getattr(test, "__weight__", 0)
        if score is not None and score < weight and not math.isclose(score, weight):
            self._lost_points = AssertionError(f"a score of {score}")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        report = yield
        if call.excinfo:  # that of a subtest too
            self._errors.append(call.excinfo.value)
        return report


@handles(RunSuite)
def _run_suite(child: ChildContext, request: RunSuite) -> dict[str, Any]:
    plugin = _Plugin(child, request)
    plugins: list[object] = [plugin]
    with authors_folders(child, request.folders) as (own, *others):
        shared = [os.path.join(folder, "conftest.py") for folder in others]  # the visible one
        plugins += [run_file(path, "visible_conftest") for path in filter(os.path.isfile, shared)]
        has_own_copy = any(Path(folder, library.PACKAGE).is_dir() for folder in (own, *others))
        library.install(lambda name: Path(child.folder, name).is_file(), has_own_copy)
        os.chdir(own)
        pytest.main([*_OPTIONS, "--continue-on-collection-errors", *request.files], plugins)
    return plugin.verdicts
