"""Cutting the tests that Gradescope hides out of the files that they share with visible ones.

What only those tests use goes with them: constants, helpers, imports and lines of `setUp`, and
whole classes and files.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from copy import copy
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.exercise import Exercise, layout
from grader.exercise.gradescope import LIBRARY
from grader.exercise.gradescope.reading import (
    FILLS,
    VISIBLE,
    Function,
    SuiteFile,
    is_hidden_by_default,
    suite_files,
)
from grader.pysource import Definition, bound_names, imported_modules, walk_scope

_SETS_UP = "setUp", "setUpClass", "setUpModule", "asyncSetUp"
_CALLED_BY_UNITTEST = re.compile(r"(?i)test|(async)?(setUp|tearDown)|load_tests|pytest|__")

Cut = set[ast.AST]  # statements, and single names of an import


class SplitFile(NamedTuple):
    """A file that holds something for hidden tests only."""

    public: bytes
    secret: str  # the code that was cut out


def split_files(exercise: Exercise) -> dict[str, SplitFile]:
    """Return the files of the exercise's own folder that students can't get whole, by path."""
    files = suite_files(exercise, hidden=False)
    by_default = is_hidden_by_default(files)
    cut: Cut = {
        statement
        for file in files
        for body in _bodies(file.tree, set())
        for statement in body
        if _is_hidden_test(file, statement, by_default)
    }
    if not cut:
        return {}
    others = layout.modules_of_checks(exercise, hidden=False).keys() - {file.name for file in files}
    texts = [
        (exercise.folder / name).read_bytes() for name in others if layout.is_authors_module(name)
    ]
    elsewhere = set(re.findall(r"\w+", b" ".join(texts).decode(errors="replace")))
    while more := _only_for(cut, files, elsewhere) or _idle_files(cut, files, elsewhere):
        cut |= more
    split = {file.name: _split(file, cut) for file in files}
    return {name: each for name, each in split.items() if each.secret}


def _bodies(node: ast.Module | Definition, cut: Cut) -> Iterator[list[ast.stmt]]:
    """Yield the lists of statements from which something may be cut."""
    yield node.body
    for statement in (each for each in node.body if each not in cut):
        is_set_up = isinstance(statement, Function) and statement.name in _SETS_UP
        if isinstance(statement, Definition) and (is_set_up or isinstance(statement, ast.ClassDef)):
            yield from _bodies(statement, cut)


def _is_hidden_test(file: SuiteFile, statement: ast.stmt, by_default: bool) -> bool:
    """Whether it is one, or may be. `grade release` then makes sure that no visible one is lost."""
    if not isinstance(statement, Function):
        return False
    decorators = file.decorators(statement)
    if "hide_errors" in decorators:
        return True
    if isinstance(call := decorators.get("visibility"), ast.Call):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        return [*map(file.text_of, given)] != [VISIBLE]
    return by_default and statement.name.startswith("test")


def _only_for(cut: Cut, files: list[SuiteFile], elsewhere: set[str]) -> Cut:
    """Return what defines names that the cut code reads, and no other code does."""
    parts = {
        part: names
        for file in files
        for body in _bodies(file.tree, cut)
        for statement in body
        for part, names in _definitions(statement)
        if part not in cut
    }
    secret = {name for node in cut for name in _names_read(node, set())}
    emptied = _emptied_classes(cut, files)
    parts |= {each: {each.name} for each in emptied}
    wanted = {part: names for part, names in parts.items() if names & secret or part in emptied}
    while True:  # what is kept may need more to be kept
        left_out = cut | wanted.keys()
        public = elsewhere.union(*(_names_read(file.tree, left_out) for file in files))
        unneeded = {part: names for part, names in wanted.items() if not names & public}
        if len(unneeded) == len(wanted):
            return set(unneeded)
        wanted = unneeded


def _emptied_classes(cut: Cut, files: list[SuiteFile]) -> set[ast.ClassDef]:
    """Return the classes that have lost all their tests, and inherit none."""
    classes = [(file, e) for file in files for e in file.tree.body if isinstance(e, ast.ClassDef)]
    with_tests = {each.name for _, each in classes if _tests_in(each) - cut}
    return {
        each
        for file, each in classes
        if each not in cut and _tests_in(each) and _tests_in(each) <= cut
        if not with_tests.intersection(map(file.name_of, each.bases))
    }


def _tests_in(node: ast.Module | ast.ClassDef) -> Cut:
    functions = (each for each in node.body if isinstance(each, Function))
    return {each for each in functions if each.name.startswith("test")}


def _idle_files(cut: Cut, files: list[SuiteFile], elsewhere: set[str]) -> Cut:
    """Return what is left in the files that have lost all their tests, or all their importers."""
    nodes = [node for file in files for node in ast.walk(file.tree)]
    gone = {node for top in cut for node in ast.walk(top)}
    left = [node for node in nodes if node not in gone]
    imports = [_what_is_left(e, cut) for e in left if isinstance(e, ast.Import | ast.ImportFrom)]
    texts = {node.value for node in left if isinstance(node, ast.Constant)}
    before, after = _modules_in(nodes), _modules_in(filter(None, imports)) | elsewhere | texts
    idle = Cut()
    for file in files:
        module = PurePosixPath(file.name).stem
        rest = [each for each in file.tree.body if _what_is_left(each, cut)]
        has_lost = cut & _tests_in(file.tree).union(*map(_tests_in, _classes(file.tree.body)))
        may_test = _classes(rest) if has_lost else [*filter(_tests_in, _classes(rest))]
        is_used = module in after or may_test or _tests_in(file.tree) - cut
        if (has_lost or module in before) and not is_used:
            idle |= {each for each in rest if not _imports_library(each)}
    return idle


def _classes(statements: list[ast.stmt]) -> list[ast.ClassDef]:
    return [each for each in statements if isinstance(each, ast.ClassDef)]


def _modules_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part for name in imported_modules(nodes, relative=True) for part in name.split(".")}


def _imports_library(statement: ast.stmt) -> bool:
    """Whether it does. Such a line is never cut, since it shows whose suite this is."""
    return any(LIBRARY.decode() in name for name in imported_modules(ast.walk(statement)))


def _definitions(statement: ast.stmt) -> Iterator[tuple[ast.AST, set[str]]]:
    """Yield each part of a statement that could be cut, with the names that it defines or fills."""
    match statement:
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            if not _imports_library(statement):
                yield from ((alias, bound_names(alias)) for alias in aliases)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            members = [getattr(each, "name", "") for each in statement.body]
            is_run = _CALLED_BY_UNITTEST.match(name) or any(n.startswith("test") for n in members)
            yield statement, set() if is_run else {name}
        case ast.Assign(targets):
            yield statement, {name for target in targets for name in _filled(target)}
        case ast.AnnAssign(target) | ast.AugAssign(target):
            yield statement, _filled(target)
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in FILLS:
            yield statement, _filled(owner)
        case ast.For() | ast.While() | ast.With() | ast.If() | ast.Try():
            inner = (e for e in walk_scope(statement) if isinstance(e, ast.stmt))
            parts = (part for e in inner if e is not statement for part in _definitions(e))
            if not _imports_library(statement):
                yield statement, {name for _, names in parts for name in names}


def _filled(target: ast.expr) -> set[str]:
    """Return `x` for the targets `x`, `self.x` and `x[0]`. All tests may need `sys.path[0]`."""
    match target:
        case ast.Name(name) | ast.Attribute(ast.Name("self" | "cls"), name):
            return {name}
        case ast.Subscript(owner):
            return _filled(owner)
    return bound_names(target)


def _names_read(top: ast.AST, left_out: Cut) -> set[str]:
    """Return the variables and attributes that code reads. A text may name one, for `getattr`."""
    names, waiting = set[str](), [(top, set[str]())]
    while waiting:
        node, own = waiting.pop()
        match node:
            case ast.Name(name, ast.Load()) if name not in own:
                names.add(name)
            case ast.Attribute(_, name, ast.Load()):
                names.add(name)
            case ast.Constant(str(name)) | ast.arg(name):  # a parameter may name a fixture
                names.add(name)
            case ast.alias(name, renamed) if renamed:
                names.add(name)
        body = node.body if isinstance(node, Function) and node.name not in _SETS_UP else []
        shared = {name for e in body if isinstance(e, ast.Global) for name in e.names}
        inner = own.union(*map(bound_names, body)) - shared
        children = (child for child in ast.iter_child_nodes(node) if child not in left_out)
        waiting += [(child, inner if child in body else own) for child in children]
    return names


def _split(file: SuiteFile, cut: Cut) -> SplitFile:
    lines, secret = file.source.splitlines(keepends=True), list[str]()
    for body in _bodies(file.tree, cut):
        for statement in body:
            kept = _what_is_left(statement, cut)
            if kept is statement:
                continue
            secret.append(ast.unparse(statement))
            is_emptied = statement is body[0] and not any(_what_is_left(e, cut) for e in body)
            code = ast.unparse(kept) if kept else "pass" if is_emptied else None
            _replace(lines, statement, code)
    return SplitFile(b"".join(lines), "\n".join(secret))


def _what_is_left(statement: ast.stmt, cut: Cut) -> ast.stmt | None:
    if statement in cut:
        return None
    if isinstance(statement, ast.Import | ast.ImportFrom) and cut.intersection(statement.names):
        shorter = copy(statement)
        shorter.names = [alias for alias in statement.names if alias not in cut]
        return shorter if shorter.names else None
    return statement


def _replace(lines: list[bytes], statement: ast.stmt, code: str | None) -> None:
    """Empty a statement's lines, and the comments above it and inside it, but keep their places."""
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ()))) - 1
    margin, end = lines[first][: statement.col_offset], statement.end_lineno or first + 1
    while first and lines[first - 1].lstrip().startswith(b"#"):
        first -= 1
    for at in range(end, len(lines)):
        text = lines[at].lstrip()
        if text and not (text.startswith(b"#") and len(lines[at]) - len(text) > len(margin)):
            break
        end = at + 1 if text or isinstance(statement, Definition) else end
    lines[first:end] = [b""] * (end - first)
    lines[first] = margin + code.encode() + b"\n" if code else b""
