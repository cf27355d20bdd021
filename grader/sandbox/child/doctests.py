"""Running a doctest's examples one at a time. What they should show is never told to a child."""

import __future__

import builtins
import linecache
import sys
import traceback
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr
from importlib import import_module, invalidate_caches
from io import StringIO
from pathlib import Path
from types import CodeType
from typing import Any

from grader.sandbox.child.doctest_values import HeldValues
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.operations import doctests as ops


class _Doctest:
    """What the examples of one docstring share."""

    def __init__(self, name: str, namespace: dict[str, Any], as_cell: bool) -> None:
        self._name, self.namespace = name, namespace
        self._around_each = _failing_on_stderr if as_cell else nullcontext
        self._flags = _future_flags(namespace)
        self._output = StringIO()
        self._stdout: Any = self._output  # an example may replace it for those that follow
        self._count = 0
        self._expressions: dict[str, CodeType] = {}
        self.values = HeldValues()
        self.error: BaseException | None = None  # of the last example

    def run(self, source: str) -> tuple[str, str | None]:
        """Run an example. Return what it showed, and the end of its traceback if it raised."""
        shown, exception, _ = self.evaluate(source, "single", self.namespace)
        return shown + "\n" if shown and not shown.endswith("\n") else shown, exception

    def evaluate(
        self, source: str, mode: str, names: dict[str, Any]
    ) -> tuple[str, str | None, Any]:
        """Run some source. Return what it printed, the end of its traceback, and its value."""
        self.error = value = None
        outside = sys.stdout, sys.displayhook
        sys.stdout, sys.displayhook = self._stdout, sys.__displayhook__
        try:
            with self._around_each():
                value = eval(self._compile(source, mode), names)
        except MemoryError:
            raise
        except BaseException as error:
            self.error = error
        finally:
            self._stdout = sys.stdout
            sys.stdout, sys.displayhook = outside
        return self._take_output(), None if self.error is None else _last_lines(self.error), value

    def _compile(self, source: str, mode: str) -> CodeType:
        if mode == "eval" and source in self._expressions:  # as in a loop
            return self._expressions[source]
        filename = f"<doctest {self._name}[{self._count}]>"
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        self._count += 1
        code: CodeType = compile(source, filename, mode, self._flags, True)
        if mode == "eval":
            self._expressions[source] = code
        return code

    def _take_output(self) -> str:
        shown = self._output.getvalue()
        self._output.seek(0)
        self._output.truncate()
        return shown


@contextmanager
def _failing_on_stderr() -> Iterator[None]:
    """Raise if the block writes to stderr, as nbgrader fails such a cell. Warnings don't count."""
    import warnings

    with redirect_stderr(StringIO()) as written, warnings.catch_warnings(record=True):
        yield
    if text := written.getvalue().strip():
        raise AssertionError(f"a test cell may not write to stderr: {text[:500]}")


_current: _Doctest


@handles(ops.BeginExamples)
def _begin_examples(child: ChildContext, request: ops.BeginExamples) -> None:
    global _current
    child.module()  # a script is loaded only when something needs it
    module = request.module
    names = vars(import_module(module)) if module else {"__name__": "__main__"}
    namespace = names if request.as_cell else dict(names)
    namespace |= request.values
    namespace |= {alias: import_module(name) for alias, name in request.modules.items()}
    vars(builtins).pop("_", None)
    _current = _Doctest(request.doctest, namespace, request.as_cell)


@handles(ops.RunExample)
def _run_example(_: ChildContext, request: ops.RunExample) -> tuple[str, str | None]:
    return _current.run(request.source)


@handles(ops.EvaluatePiece)
def _evaluate_piece(_: ChildContext, request: ops.EvaluatePiece) -> tuple[str, str | None, Any]:
    values, names = _current.values, _current.namespace
    shared, own = values.receive(request.given)
    names |= shared or {}
    if shared is None or own:
        names = own if shared is None else names | own
    hidden = {name: names[name] for name in request.wanted if name in names}
    output, exception, value = _current.evaluate(request.source, request.mode, names)
    if exception is not None or request.mode == "eval":
        return output, exception, [values.hold(value if exception is None else _current.error)]
    held = [values.hold(names[name]) if name in names else None for name in request.wanted]
    if names is _current.namespace:  # they were a function's local variables
        for name in request.wanted:
            names.pop(name, None)
        names |= hidden
    return output, None, held


@handles(ops.CopyValue)
def _copy_value(_: ChildContext, request: ops.CopyValue) -> Any:
    return _current.values.copy(request.number, request.keys_only)


@handles(ops.ListItems)
def _list_items(_: ChildContext, request: ops.ListItems) -> Any:
    return _current.values.items(request.number)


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
