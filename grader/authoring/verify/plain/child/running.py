"""Loading one answer after another in a child, and giving it the checks' own files."""

import os
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.authoring.verify.plain.child import watching
from grader.authoring.verify.plain.operations import COURSE, LoadAnswer
from grader.sandbox import protocol
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.load.loader import ModuleLoader
from grader.sandbox.child.load.source import compile_submission
from grader.values import wire


@handles(LoadAnswer)
def _load_answer(child: ChildContext, request: LoadAnswer) -> None:
    Path(child.folder, f"{child.load.module}.py").write_bytes(request.source)
    child.loader = loader_for(child, child.load.module, request.source, request.provided)
    sys.modules.pop(child.load.module, None)
    child.is_loaded = False
    if not child.load.deferred:
        child.module()


def loader_for(child: ChildContext, module: str, source: bytes, provided: bytes) -> ModuleLoader:
    """Return a loader of one file, which gives it the provided names as grading does."""
    request = protocol.Compile(
        filename=f"{module}.py",
        sources=wire.flatten({f"{module}.py": source}),
        provided=wire.flatten(provided),
        forbid=[],
        entry_points=[],
        given_files=[],
        graded=[],
        is_notebook=False,
    )
    code = compile_submission(request).code
    return ModuleLoader(child.load._replace(module=module, code=code, left_out=[]))


def run_file(path: str, name: str) -> ModuleType:
    """Import one of the author's files under this name."""
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _VisibleProperties:
    """Has `import properties` mean the visible file, in a hidden one too."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folder]) if name == "properties" else None


@contextmanager
def authors_folders(child: ChildContext, folders: list[str]) -> Iterator[list[str]]:
    """Let the checks import from their folders, and forget their modules afterwards."""
    watching.install(child.folder)
    tempfile.mktemp()  # the first name draws a seed, which is no chance of a check's own
    if "grader.checks.authors.hypothesis_adapter" in sys.modules:
        _prepare_hypothesis(os.path.join(child.folder, COURSE))
    paths = [os.path.join(child.folder, folder) for folder in folders]
    importable = [*paths, *(os.path.join(path, "tests") for path in paths)]
    sys.path[1:1] = importable
    sys.meta_path.insert(0, finder := _VisibleProperties(paths[-1]))
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        yield paths
    finally:
        os.chdir(child.folder)
        sys.meta_path.remove(finder)
        sys.path[:] = [path for path in sys.path if path not in importable]
        course = os.path.join(child.folder, COURSE)
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(course):
                del sys.modules[name]


@cache
def _prepare_hypothesis(folder: str) -> None:
    """Have it draw what it draws in a checker, and take no seed that would look like chance."""
    from grader.checks.authors.hypothesis_adapter import make_steady

    make_steady(folder)
    real_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        maker = sys._getframe(2).f_globals.get("__name__", "")  # which called `Random()`
        real_seed(self, 0 if a is None and maker.startswith("hypothesis.") else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
