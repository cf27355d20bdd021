"""What a test may do to the student's modules as a whole. The handlers are in child/modules.py."""

from dataclasses import dataclass
from typing import Any

from grader.sandbox.operations import Operation


@dataclass
class ListNames(Operation[list[str]]):
    """Give the names in a module."""

    module: Any

    label = ""  # as for anything else that is done to the main module itself
    leaves_no_trace = True


@dataclass
class RunFile(Operation[tuple[Any, list[str]]]):
    """Run a file as `runpy` does. Gives the module that it ran in, and the names there."""

    filename: str
    is_module: bool  # as by `run_module`
    run_name: str
    init_globals: dict[str, Any]
    argv: tuple[str, ...]

    label = "runpy"
    is_mirrored = True


@dataclass
class RunImport(Operation[None]):
    """Run the main module's top level. A reload keeps its old names, and an import doesn't."""

    is_reload: bool
    argv: tuple[str, ...]

    label = "import"


@dataclass
class ForgetModule(Operation[None]):
    """Take a module out of `sys.modules`, so that the next import runs it again."""

    name: str

    label = "forget_module"


@dataclass
class Reload(Operation[None]):
    """Load the file afresh, with these provided names replaced."""

    replacements: dict[str, Any]

    is_chore = is_mirrored = leaves_no_trace = True
