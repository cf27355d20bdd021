"""NumPy and pandas, each imported at its first use. Both sides import this module."""

from importlib import import_module
from typing import Any

LIBRARIES = "numpy", "pandas"


class _Library:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # asked by tools that inspect a module, such as pytest
            raise AttributeError(attribute)
        return getattr(import_module(self._name), attribute)


np: Any = _Library("numpy")
pd: Any = _Library("pandas")
