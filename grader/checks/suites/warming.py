"""The part of pytest's start that is the same for every suite, done once and then forked."""

from functools import cache, partial
from importlib import import_module
from types import ModuleType

import _pytest.config
import pytest

_UNUSED = """cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise
    threadexception unraisableexception"""
WITHOUT_UNUSED = [f"-pno:{name}" for name in _UNUSED.split()]


@cache
def warm() -> tuple[pytest.Config, dict[ModuleType, list[str]]]:
    """pytest's own plugins, registered, and the fixtures in each. This changes nothing global."""
    import_module("pdb")  # which pytest would import in every fork
    config = _pytest.config.get_config(WITHOUT_UNUSED)
    fixture = type(pytest.fixture(lambda: None))
    return config, {
        plugin: [name for name, value in vars(plugin).items() if type(value) is fixture]
        for plugin in config.pluginmanager.get_plugins()
        if isinstance(plugin, ModuleType)
    }


def use_warm() -> None:
    """Have this process's one `pytest.main` start from there."""
    config, fixtures = warm()
    vars(_pytest.config)["get_config"] = lambda *_, **__: config
    for plugin, names in fixtures.items():
        vars(plugin)["__dir__"] = partial(list, names)  # pytest would probe every name in it
