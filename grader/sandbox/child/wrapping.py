"""Putting our own code around a built-in function, without the libraries noticing."""

import os
import sys
from collections.abc import Callable
from functools import update_wrapper
from types import ModuleType
from typing import Any

# Libraries look a function up in these to learn which arguments it takes.
_ABILITIES = os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks


def wrap(module: ModuleType, name: str, handler: Callable[..., Any]) -> None:
    """Make `module.name(*args)` call `handler(original, *args)` from now on."""
    original = getattr(module, name)
    wrapped = _Wrapped(original, handler)
    wrapped.__module__ = module.__name__
    setattr(module, name, wrapped)
    for functions in _ABILITIES:
        if original in functions:
            functions.add(wrapped)
    # In Python 3.10, pathlib keeps references of its own.
    if accessor := getattr(sys.modules.get("pathlib"), "_NormalAccessor", None):
        for kept_as, function in list(vars(accessor).items()):
            if function is original:
                setattr(accessor, kept_as, wrapped)


class _Wrapped:
    """A callable that is no function, since a built-in that is kept in a class isn't bound."""

    __name__: str

    def __init__(self, original: Callable[..., Any], handler: Callable[..., Any]) -> None:
        update_wrapper(self, original)
        self._original, self._handler = original, handler

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._handler(self._original, *args, **kwargs)

    def __repr__(self) -> str:
        return repr(self._original)

    def __reduce__(self) -> str:
        return self.__name__
