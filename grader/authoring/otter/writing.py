"""Writing questions as cases.yaml and as test files, and their public cases in otter's format."""

import ast
import builtins
import json
import re
from collections.abc import Mapping
from typing import Any

from grader.authoring.importing.cells import read_names
from grader.authoring.otter.questions import OtterCase, OtterQuestion
from grader.checks.doctests.adding import doctest_case_text
from grader.checks.doctests.entry import read_examples
from grader.pysource import bound_names

_COMMENT = re.compile(r"^>>> *# ?(?!doctest:)(.*)", re.MULTILINE)


def cases_text(questions: list[OtterQuestion], hidden: bool) -> str:
    """Return the text of a cases.yaml that holds the cases in the OK format."""
    items = []
    for question in questions:
        for case in question.cases:
            if isinstance(case.body, str) and case.hidden == hidden:
                fields = {"name": case.name, "question": question.key, "points": case.points}
                fields |= {"all_or_nothing": True} if case.all_or_nothing else {}
                fields |= {"hint": hint} if (hint := _hint(case, case.body)) else {}
                items.append(doctest_case_text(fields, case.body))
    return "\n".join(items)


def _hint(case: OtterCase, doctest: str) -> str | None:
    """Return the case's failure message, or else the comments of a public doctest.

    Before otter had failure messages, authors put them in comments.
    """
    comments = [] if case.hidden else _COMMENT.findall(doctest)
    return case.failure_message or " ".join(comments).strip()


def suite_text(question: OtterQuestion, hidden: bool, imports: Mapping[str, str]) -> str:
    """Return the cases in the exception format as a file for pytest, or "" if there are none.

    `imports` has the notebook's own line for each name that it takes from a library.
    """
    functions = _functions(question, hidden)
    if not functions:
        return ""
    prelude = _needed(question.prelude, [function for _, function in functions])
    start = ["import pytest", *map(ast.unparse, prelude)]
    helpers = (each.name for each in prelude if isinstance(each, ast.FunctionDef | ast.ClassDef))
    start += [f"{name}.__test__ = False" for name in helpers if name.lower().startswith("test")]
    tests = [_test(question, case, function, imports) for case, function in functions]
    return "\n\n\n".join(["\n\n".join(start), *tests]) + "\n"


def _functions(question: OtterQuestion, hidden: bool) -> list[tuple[OtterCase, ast.FunctionDef]]:
    cases = [case for case in question.cases if case.hidden == hidden]
    return [(case, case.body) for case in cases if isinstance(case.body, ast.FunctionDef)]


def _needed(prelude: list[ast.stmt], functions: list[ast.FunctionDef]) -> list[ast.stmt]:
    """Return the statements that these functions depend on. The rest may hold hidden answers."""
    wanted = {name for function in functions for name in _outer_names(function)}
    needed: list[ast.stmt] = []
    while more := [each for each in prelude if each not in needed and _provides(each, wanted)]:
        needed += more
        wanted.update(*map(_outer_names, more))
    return [statement for statement in prelude if statement in needed]


def shared_names(question: OtterQuestion) -> list[str]:
    """Return the names that hidden cases use, and that students get with the public cases."""
    public, secret = (
        _needed(question.prelude, [function for _, function in _functions(question, hidden)])
        for hidden in (False, True)
    )
    own = [each for each in public if not isinstance(each, ast.Import | ast.ImportFrom)]
    return sorted({name for each in own if each in secret for name in bound_names(each)})


def _outer_names(statement: ast.stmt) -> set[str]:
    if not isinstance(statement, ast.FunctionDef):
        return read_names(statement)
    own = {name for inner in statement.body for name in bound_names(inner)}
    return read_names(statement) - own - set(parameters_of(statement))


def _provides(statement: ast.stmt, wanted: set[str]) -> bool:
    """Return whether the statement defines one of the names, or may change its value."""
    if bound_names(statement) & {*wanted, "*"}:
        return True
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    changed = []
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                changed.append(owner)
            case ast.Subscript(owner, ctx=ast.Store()) | ast.Attribute(owner, ctx=ast.Store()):
                changed.append(owner)
    return any(read_names(owner) & wanted for owner in changed)


def parameters_of(function: ast.FunctionDef) -> list[str]:
    """Return the function's parameters, which are the student's names that the case asks for."""
    return [parameter.arg for parameter in (*function.args.args, *function.args.kwonlyargs)]


def _test(
    question: OtterQuestion, case: OtterCase, function: ast.FunctionDef, imports: Mapping[str, str]
) -> str:
    # The student's `np` would be sent the answer in `np.isclose(x, 3.5)`, and could lie.
    names = [name for name in parameters_of(function) if name != "env"]
    start = [imports.get(name, f"{name} = env.get({name!r})") for name in names]
    number = next(index for index, each in enumerate(question.cases, 1) if each is case)
    test = ast.parse(f"def test_{identifier(question.key)}_{number}(env): pass").body[0]
    assert isinstance(test, ast.FunctionDef)
    body = function.body[1:] if ast.get_docstring(function) else function.body
    test.body = [ast.Expr(ast.Constant(case.name)), *ast.parse("\n".join(start)).body, *body]
    whole = ", all_or_nothing=True" if case.all_or_nothing else ""
    hint = f", hint={case.failure_message!r}" if case.failure_message else ""
    return (
        f"@pytest.mark.question({question.key!r}{whole})\n"
        f"@pytest.mark.points({case.points}{hint})\n{ast.unparse(test)}"
    )


def source_of(question: OtterQuestion, hidden: bool) -> str:
    """Return the code of the question's hidden cases, or of its public ones."""
    functions = [function for _, function in _functions(question, hidden)]
    code = map(ast.unparse, [*_needed(question.prelude, functions), *functions])
    bodies = [case.body for case in question.cases if case.hidden == hidden]
    return "\n".join([*code, *(body for body in bodies if isinstance(body, str))])


def tested_names(question: OtterQuestion) -> set[str]:
    """Return the student's names that the question's cases read."""
    names: set[str] = set()
    for case in question.cases:
        if isinstance(case.body, str):
            examples = read_examples(case.body, case.name)
            nodes = [node for example in examples for node in example.nodes]
            own = {node.arg for node in nodes if isinstance(node, ast.arg)}
            own.update(*map(bound_names, nodes))
            names |= {name for example in examples for name in example.names} - own
        else:
            names |= set(parameters_of(case.body)) - {"env"}
    return names - {"_", *dir(builtins)}


def identifier(key: str) -> str:
    """Return a question's key in a form that can be part of a Python name."""
    return re.sub(r"\W", "_", key, flags=re.ASCII)


def public_tests(questions: list[OtterQuestion]) -> dict[str, Any]:
    """Return the public cases as a notebook's metadata, so that otter's `grader.check` works."""
    is_ok_format = any(isinstance(case.body, str) for each in questions for case in each.cases)
    write = _in_ok_format if is_ok_format else _in_exception_format
    return {"OK_FORMAT": is_ok_format, "tests": {each.key: write(each) for each in questions}}


def _in_ok_format(question: OtterQuestion) -> dict[str, Any]:
    public = [case for case in question.cases if isinstance(case.body, str) and not case.hidden]
    cases = [{"code": case.body, **_otter_options(case)} for case in public]
    return {"name": question.name, "suites": [{"cases": cases, "type": "doctest"}]}


def _in_exception_format(question: OtterQuestion) -> str:
    functions = _functions(question, hidden=False)
    parts = ["from otter.test_files import test_case", "OK_FORMAT = False"]
    parts += map(ast.unparse, _needed(question.prelude, [function for _, function in functions]))
    parts.append(f"name = {json.dumps(question.name)}")
    for case, function in functions:
        options = ", ".join(f"{key}={value!r}" for key, value in _otter_options(case).items())
        bare = re.sub(r"\A(@.*\n)*", "", ast.unparse(function))
        parts.append(f"@test_case({options})\n{bare}")
    return "\n\n".join(parts) + "\n"


def _otter_options(case: OtterCase) -> dict[str, Any]:
    messages = {"failure_message": case.failure_message, "success_message": case.success_message}
    return {"hidden": False, "points": case.points} | {k: v for k, v in messages.items() if v}
