"""Driving pytest: collect once, and run one test at a time.

Every use of its private parts in a checker is here. `.ci/versions` tries the newest release.
"""

import os
import pdb  # noqa: F401 - which pytest would otherwise import in every checker
from functools import partial
from pathlib import Path
from types import ModuleType

import pytest
from _pytest.assertion import rewrite, util
from _pytest.config import ConftestImportFailure, get_config
from _pytest.runner import runtestprotocol

from grader.checks.authors.assertions import explain_look_alikes, explain_structures

_UNUSED = """cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise
    threadexception unraisableexception"""
_OPTIONS = [
    *(f"-pno:{name}" for name in _UNUSED.split()),
    *("-c", os.devnull, "--rootdir=.", "--confcutdir=."),
    *("--import-mode=importlib", "--capture=sys", "--tb=no", "--disable-warnings", "-qq"),
    "--disable-plugin-autoload",
]

# Registering pytest's own plugins is the same for every suite, so it is done before any fork.
_CONFIG = get_config(_OPTIONS)
_FIXTURE = type(pytest.fixture(lambda: None))
_FIXTURES = {
    plugin: [name for name, value in vars(plugin).items() if type(value) is _FIXTURE]
    for plugin in _CONFIG.pluginmanager.get_plugins()
    if isinstance(plugin, ModuleType)
}


def collect(files: list[str], plugins: list[object]) -> list[pytest.Item]:
    """Return the tests in these files of the current folder. A process can do this once.

    Raises what a conftest.py or a hook raises. A test file's error goes to the plugins.
    """
    config = _CONFIG
    config.invocation_params = pytest.Config.InvocationParams(args=(), plugins=None, dir=Path.cwd())
    rewrite._read_pyc = lambda *_: None  # it could be stale or damaged
    util._reprcompare = _explain_comparison
    for module, names in _FIXTURES.items():
        vars(module)["__dir__"] = partial(list, names)  # pytest would probe every name in it
    for plugin in plugins:
        config.pluginmanager.register(plugin)
    try:
        config.parse([*_OPTIONS, *files])
    except ConftestImportFailure as failure:
        raise failure.cause from None
    session = pytest.Session.from_config(config)
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)
    config.hook.pytest_collection(session=session)
    return session.items


def _explain_comparison(operator: str, left: object, right: object) -> str | None:
    """Explain look-alike texts or provided objects, or return None to keep pytest's own words.

    In pytest's notation, `~` starts a line and `%` is doubled.
    """
    lines = explain_look_alikes(operator, left, right)
    if structures := explain_structures(left, right):
        lines = [f"left {operator} right", *structures]
    return "\n~".join(lines).replace("%", "%%") or None


def run_test(item: pytest.Item) -> None:
    """Run a test with fixtures of its own, in every scope. The plugins are told how it went."""
    runtestprotocol(item, log=False, nextitem=None)


def printed_by(item: pytest.Item) -> str:
    """Return what a test has itself printed."""
    return "".join(text for _, stream, text in item._report_sections if stream == "stdout")
