"""Running a doctest's examples one at a time. What they should show is never told to a child."""

import __future__

import builtins
import linecache
import sys
import traceback
from codecs import BOM_UTF8
from collections.abc import KeysView, Mapping
from importlib import import_module, invalidate_caches
from io import StringIO
from pathlib import Path
from typing import Any

from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.operations import doctests as ops

_VALUE = "__value__"


class _Doctest:
    """What the examples of one docstring share."""

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self._name, self.namespace = name, namespace
        self._flags = _future_flags(namespace)
        self._output = StringIO()
        self._stdout: Any = self._output  # an example may replace it for those that follow
        self._count = 0
        self.error: BaseException | None = None  # of the last example

    def run(self, source: str) -> tuple[str, str | None]:
        """Run an example. Return what it showed, and the end of its traceback if it raised."""
        filename = f"<doctest {self._name}[{self._count}]>"
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        self._count += 1
        self.error = None
        outside = sys.stdout, sys.displayhook
        sys.stdout, sys.displayhook = self._stdout, sys.__displayhook__
        try:
            exec(compile(source, filename, "single", self._flags, True), self.namespace)
        except MemoryError:
            raise
        except BaseException as error:
            self.error = error
        finally:
            self._stdout = sys.stdout
            sys.stdout, sys.displayhook = outside
        return self._take_output(), None if self.error is None else _last_lines(self.error)

    def _take_output(self) -> str:
        shown = self._output.getvalue()
        self._output.seek(0)
        self._output.truncate()
        return shown + "\n" if shown and not shown.endswith("\n") else shown


_current: _Doctest


@handles(ops.BeginExamples)
def _begin_examples(child: ChildContext, request: ops.BeginExamples) -> None:
    global _current
    child.module()  # a script is loaded only when something needs it
    module = request.module
    namespace = dict(vars(import_module(module))) if module else {"__name__": "__main__"}
    namespace |= request.values
    namespace |= {alias: import_module(name) for alias, name in request.modules.items()}
    vars(builtins).pop("_", None)
    _current = _Doctest(request.doctest, namespace)


@handles(ops.RunExample)
def _run_example(_: ChildContext, request: ops.RunExample) -> tuple[str, str | None]:
    return _current.run(request.source)


@handles(ops.EvaluateExample)
def _evaluate_example(_: ChildContext, request: ops.EvaluateExample) -> tuple[str, str | None]:
    return _current.run(f"{_VALUE} = ({request.source})\n")


@handles(ops.TakeValue)
def _take_value(_: ChildContext, request: ops.TakeValue) -> list[Any]:
    found = _current.namespace.pop(_VALUE)
    if (numpy := sys.modules.get("numpy")) and _compares_as_array(found, numpy):
        return [numpy.asarray(found)]
    if isinstance(found, Mapping):
        return [dict(found)]
    if isinstance(found, tuple):
        return [tuple(found)]
    if isinstance(found, KeysView):
        return [set(found)]
    return [] if _is_inert(found) else [found]


def _compares_as_array(found: object, numpy: Any) -> bool:
    """Whether it must cross as an array to compare as it does here.

    A matrix can't be copied, and as Python's float, a float32's 0.2 would not equal 0.2.
    """
    return isinstance(found, numpy.matrix | numpy.float32 | numpy.float16)


def _is_inert(found: object) -> bool:
    """Whether it leaves comparisons to Python, for which an object equals only itself."""
    if found is None or hasattr(found, "__array__"):
        return False
    methods = "__eq__", "__lt__"
    return callable(found) or all(getattr(type(found), m) is getattr(object, m) for m in methods)


@handles(ops.FindUnanswered)
def _find_unanswered(_: ChildContext, request: ops.FindUnanswered) -> list[str]:
    return [name for name in request.names if _current.namespace.get(name) is ...]


@handles(ops.RaiseAgain)
def _raise_again(_: ChildContext, request: ops.RaiseAgain) -> None:
    if _current.error is not None:
        raise _current.error


@handles(ops.PutHelpers)
def _put_helpers(child: ChildContext, request: ops.PutHelpers) -> None:
    were_imported = [_put_helper(name, source) for name, source in request.sources.items()]
    if any(were_imported):  # the student's code would keep the other version's classes
        child.loader.load({})


def _put_helper(name: str, source: bytes) -> bool:
    """Put the author's version in place, and return whether another one had been imported."""
    path = Path(sys.path[0], name)
    if path.is_file() and _only_adds_to(source, path.read_bytes()):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(source)
    invalidate_caches()
    module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return sys.modules.pop(module, None) is not None


def _only_adds_to(original: bytes, copy: bytes) -> bool:
    """Whether the student's copy has every line of the original. They may need what they added."""
    lines = iter(_lines(copy))
    return all(line in lines for line in _lines(original))


def _lines(source: bytes) -> list[bytes]:
    lines = source.removeprefix(BOM_UTF8).splitlines()
    return [line.rstrip() for line in lines if line.strip()]


def _future_flags(namespace: dict[str, Any]) -> int:
    flags = 0
    for name in __future__.all_feature_names:
        feature: __future__._Feature = getattr(__future__, name)
        if namespace.get(name) is feature:
            flags |= feature.compiler_flag
    return flags


def _last_lines(error: BaseException) -> str:
    lines = traceback.format_exception_only(type(error), error)
    while lines[0].startswith(" "):  # a SyntaxError starts with its file, its line and a caret
        del lines[0]
    return "".join(lines)
