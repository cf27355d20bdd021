"""Reading otter's tests, in the OK format and the exception format. They are parsed, never run."""

import ast
import operator
from collections.abc import Callable
from textwrap import dedent
from typing import Any

from grader import pysource
from grader.authoring.importing.cells import read_names
from grader.authoring.otter.questions import OtterCase, OtterQuestion, Unreadable
from grader.pysource import bound_names

_CASE_OPTIONS = "name", "points", "hidden", "success_message", "failure_message"
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_MAX_FACTOR = 10_000  # as in `[1] * 3`


def read_question(key: str, test: object, notes: list[str]) -> OtterQuestion:
    """Read a question from a file's content, or from an entry of a notebook's metadata.

    Raises Unreadable if it can't be carried over.
    """
    if not isinstance(test, str | bytes):
        return _from_ok_format(key, test, notes)
    statements = parse(test)
    values = _top_level_values(statements)
    is_exception_format = any(map(_decorator, statements)) or values.get("OK_FORMAT") is False
    if is_exception_format:
        return _from_exception_format(key, statements, values)
    if "test" not in values:
        raise Unreadable("it has neither a `test = {...}` nor a function under `@test_case`")
    return _from_ok_format(key, _known(values["test"]), notes)


def parse(source: str | bytes) -> list[ast.stmt]:
    """Return the source's statements, or raise Unreadable."""
    try:
        return pysource.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(f"Python can't read it: {error}") from None


def function_case(function: ast.stmt, options: dict[str, Any]) -> OtterCase:
    """Return a case in the exception format. `options` are those of `@test_case`."""
    if not isinstance(function, ast.FunctionDef):
        raise Unreadable(f"the case on line {function.lineno} is no plain function")
    parameters = function.args
    if parameters.vararg or parameters.kwarg or parameters.posonlyargs:
        raise Unreadable(f"`{function.name}` has a `*` or a `/` among its parameters")
    return case_of(function, options, hidden=False)


def case_of(body: str | ast.FunctionDef, options: dict[str, Any], hidden: bool) -> OtterCase:
    """Return a case with otter's `options`. `hidden` is the default, where they don't say."""
    failure, success = options.get("failure_message"), options.get("success_message")
    return OtterCase(
        body=body,
        name=str(options.get("name") or ""),
        hidden=bool(options.get("hidden", hidden)),
        points=options.get("points"),
        failure_message=str(failure) if failure else None,
        success_message=str(success) if success else None,
    )


def _from_ok_format(key: str, test: Any, notes: list[str]) -> OtterQuestion:
    try:
        suite, *others = test["suites"]
        # Unlike in the other format, a case that doesn't say is hidden.
        cases = [case_of(_tidy(case["code"]), case, hidden=True) for case in suite["cases"]]
    except (TypeError, LookupError, ValueError, AttributeError):
        raise Unreadable("it needs `suites`, with `cases` that have `code`") from None
    if suite.get("setup") or suite.get("teardown") or suite.get("type", "doctest") != "doctest":
        raise Unreadable("otter too refuses a `setup`, a `teardown`, and any type but doctest")
    if others:
        notes.append(f"{key} has further suites. They are left out, as otter leaves them out.")
    return OtterQuestion(
        key=key,
        name=str(test.get("name") or key),
        cases=cases,
        points=test.get("points"),
        all_or_nothing=bool(test.get("all_or_nothing")),
    )


def _tidy(code: str) -> str:
    """Dedent a doctest, and expand its tabs as doctest itself would."""
    return dedent(code).expandtabs().strip("\n") + "\n"


def _from_exception_format(
    key: str, statements: list[ast.stmt], values: dict[str, Any]
) -> OtterQuestion:
    cases, prelude = dict[str, OtterCase](), list[ast.stmt]()
    for statement in statements:
        if call := _decorator(statement):
            assert isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
            given = dict(zip(_CASE_OPTIONS, call.args, strict=False))
            given |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
            if len(statement.decorator_list) > 1 or "**" in given:
                raise Unreadable(f"`{statement.name}` has a decorator that would have to be run")
            options = {name: _value(node, values) for name, node in given.items()}
            cases[statement.name] = function_case(statement, options)
        elif "test_case" in read_names(statement):
            raise Unreadable(f"line {statement.lineno} makes cases as it runs")
        elif not _imports_test_case(statement):
            prelude.append(statement)
    return OtterQuestion(
        key=key,
        name=str(_known(values.get("name", key))),
        cases=list(cases.values()),
        points=_known(values.get("points")),
        all_or_nothing=bool(_known(values.get("all_or_nothing"))),
        prelude=prelude,
    )


def _decorator(statement: ast.stmt) -> ast.Call | None:
    """Return the statement's `@test_case(...)`, if it has one."""
    for decorator in getattr(statement, "decorator_list", []):
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func).endswith("test_case"):
            return decorator
    return None


def _imports_test_case(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(str(module)) | ast.Import([ast.alias(module)]):
            return module.partition(".")[0] == "otter"
    return False


def _top_level_values(statements: list[ast.stmt]) -> dict[str, Any]:
    """Return the value of each top-level name, or an Unreadable where only a run could tell."""
    values: dict[str, Any] = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], node) | ast.AnnAssign(ast.Name(name), value=node):
                try:
                    values[name] = _value(node, values)
                except Unreadable as error:
                    values[name] = error
            case ast.FunctionDef():
                pass
            case _:  # such as `test["points"] = 3`
                touched = bound_names(statement) | read_names(statement) & values.keys()
                unknown = Unreadable(f"line {statement.lineno} would have to be run")
                values |= dict.fromkeys(touched, unknown)
    return values


def _known(value: Any) -> Any:
    """Return a value from `_top_level_values`, or raise the Unreadable that stands for it."""
    if isinstance(value, Unreadable):
        raise value
    return value


def _value(node: ast.expr | None, values: dict[str, Any]) -> Any:
    """Evaluate a literal, which may hold arithmetic and the names of earlier literals."""
    try:
        match node:
            case ast.Name(name) if name in values:
                return _known(values[name])
            case ast.List(items) | ast.Tuple(items):
                return [_value(item, values) for item in items]
            case ast.Dict(keys, items):
                pairs = zip(keys, items, strict=True)
                return {_value(key, values): _value(item, values) for key, item in pairs}
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                operands = _value(left, values), _value(right, values)
                if not any(type(each) is int and each > _MAX_FACTOR for each in operands):
                    return _ARITHMETIC[type(sign)](*operands)
            case ast.expr():
                return ast.literal_eval(node)
    except (ValueError, TypeError, ArithmeticError):
        pass
    shown = ast.unparse(node)[:40] if node else "**"
    raise Unreadable(f"`{shown}` would have to be run. Write its value in its place")
