"""What a suite that was written for Gradescope says, but would have no effect."""

import ast
import re
from collections.abc import Iterator

from grader.exercise import Exercise
from grader.exercise.copies import is_handed_out
from grader.exercise.gradescope.reading import FILLS, Function, SuiteFile, suite_files

_HARMLESS = re.compile(r"^sys\.path\.|check_submitted_files$|^__name__ ==")
_FIXED_PATH = (
    "there is no /autograder here, so right answers could fail. Find the file from `__file__`. "
    "If no test needs it, add a reference, which shows that."
)
_HANDED_ON = (
    "`{}` would not see what this test sets, since each test starts afresh. "
    "Work the value out in a helper, and call that from both."
)
_POST_PROCESSOR = (
    "no `post_processor` is run, so its changes to the score would be lost. Remove it. "
    "A penalty for late work goes in the class's late.yaml."
)


def problems_of(exercise: Exercise) -> Iterator[str]:
    """Yield each problem, with its place and its remedy. A copy has none that can be mended."""
    for hidden in () if is_handed_out(exercise) else (False, True):
        for file in suite_files(exercise, hidden):
            shown = exercise.shown(exercise.checks_folder(hidden) / file.name)
            if not hidden and file.name in exercise.data and _has_decorators(file):
                yield f"{shown} is under `data`, so its tests would not run. List only data there."
            problems = [*_problems(file)]
            if not exercise.reference:  # a reference would show these
                problems += [(line, _FIXED_PATH) for line in _fixed_paths(file)]
            yield from (f"{shown}, line {line}: {problem}" for line, problem in problems)


def _fixed_paths(file: SuiteFile) -> Iterator[int]:
    """Yield the lines on which a test may use one of Gradescope's folders."""
    is_only_the_runner = any(file.runner_calls()) and not _has_decorators(file)
    waiting: list[ast.AST] = [] if is_only_the_runner else [file.tree]
    while waiting:
        match node := waiting.pop():
            case ast.Constant(str(text)) if text.startswith("/autograder"):
                yield node.lineno
            case ast.Call(named) | ast.If(named) if _HARMLESS.search(ast.unparse(named)):
                continue
        waiting += ast.iter_child_nodes(node)


def _has_decorators(file: SuiteFile) -> bool:
    return any(map(file.decorators, ast.walk(file.tree)))


def _problems(file: SuiteFile) -> Iterator[tuple[int, str]]:
    for setting in file.runner_settings():
        if setting.arg == "post_processor":
            yield setting.lineno, _POST_PROCESSOR
    yield from _handed_on(file)
    # A function inside another may be given to a class later, under any name.
    used = {node.id for node in ast.walk(file.tree) if isinstance(node, ast.Name)}
    for scope in ast.walk(file.tree):
        body = scope.body if isinstance(scope, ast.Module | ast.ClassDef) else []
        for at, node in enumerate(body):
            for name, decorator in file.decorators(node).items():
                if why := _why_idle(node, decorator, body[at + 1 :], used):
                    yield decorator.lineno, f"`@{name}` would have no effect, {why}"
                    break


def _handed_on(file: SuiteFile) -> Iterator[tuple[int, str]]:
    """Yield the lines on which a test leaves a value, such as a tally, that another test reads."""
    functions = [node for node in ast.walk(file.tree) if isinstance(node, Function)]
    tests = [each for each in functions if each.name.startswith("test")]
    classes = {node.name for node in ast.walk(file.tree) if isinstance(node, ast.ClassDef)}
    classes |= {"self.__class__", "type(self)"}
    reset = set().union(*(_named(each, ast.Store) for each in functions if each.name == "setUp"))
    taken = {test: _named(test, ast.Load) - _named(test, ast.Store) - reset for test in tests}
    filled = {test: {*map(_filled_by, ast.walk(test))} & taken[test] for test in tests}
    containers = _lasting_containers(file)
    for test in tests:
        for node in ast.walk(test):
            match node:
                case ast.Attribute(owner, name, ast.Store()) if ast.unparse(owner) in classes:
                    names = {f".{name}"}
                case ast.Global(declared):
                    names = {*declared} & _named(test, ast.Store)
                case ast.Expr() | ast.Assign() | ast.AugAssign():
                    names = {_filled_by(node)} & filled[test] & containers
                case _:
                    continue
            if reader := next((t for t in tests if names & (taken[t] - filled[t])), None):
                yield node.lineno, _HANDED_ON.format(reader.name)


def _lasting_containers(file: SuiteFile) -> set[str]:
    """Return the globals and attributes that start as a list, a dict or a set, as `_named` does."""
    return {
        name
        for node in ast.walk(file.tree)
        if isinstance(node, ast.Assign)
        and re.match(r"[\[{]|(set|list|dict)\(", ast.unparse(node.value))
        for target in _named(node, ast.Store)
        for name in (target, f".{target}")
    }


def _filled_by(node: ast.AST) -> str:
    """Return the variable or the attribute that a statement adds an item to, if it does."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in FILLS:
            pass
        case ast.Assign([ast.Subscript(owner)]) | ast.AugAssign(ast.Subscript(owner)):
            pass
        case _:
            return ""
    return f".{owner.attr}" if isinstance(owner, ast.Attribute) else getattr(owner, "id", "")


def _named(function: ast.AST, context: type[ast.expr_context]) -> set[str]:
    """Return the variables, as `x`, and the attributes, as `.x`, that it reads or sets."""
    return {
        node.id if isinstance(node, ast.Name) else f".{node.attr}"
        for node in ast.walk(function)
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, context)
    }


def _why_idle(node: ast.stmt, decorator: ast.expr, later: list[ast.stmt], used: set[str]) -> str:
    if not isinstance(node, Function):
        return "since it is on a class. Put it on each test."
    if not isinstance(decorator, ast.Call):
        return "and the test would not run. Add its parentheses."
    if not (node.name.startswith("test") or node.name in used):
        return f"since `{node.name}` is no test. Start its name with `test`."
    if any(isinstance(each, Function) and each.name == node.name for each in later):
        return f"since a later `{node.name}` replaces this test. Rename one."
    return ""
