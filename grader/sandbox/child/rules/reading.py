"""Holding the code that a function reaches, or all that grading runs, to a rule."""

import ast
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source

from grader import pysource
from grader.sandbox.child.rules.index import (
    BUILTINS,
    Binding,
    CodePart,
    Function,
    SourceIndex,
    module_of,
    parameters_of,
)
from grader.sandbox.child.rules.links import How, Links
from grader.sandbox.child.rules.meanings import Meanings
from grader.sandbox.child.rules.notebooks import split_notebook
from grader.sandbox.child.rules.uses import Use, imported_uses, uses_in
from grader.sandbox.operations.rules import (
    AS_PROGRAM,
    CONSTRUCTS,
    RECURSION,
    ReadRule,
    RuleReading,
    Span,
)
from grader.sandbox.protocol import Finding

_ANY_CALL = How.CALLS, How.MAY_CALL, How.GUESS
# Code that is made of these alone works nothing out.
_IDLE = Function | ast.ClassDef | ast.arguments | ast.arg | ast.Return | ast.Assign | ast.Name
_EMPTY = ast.Constant | ast.List | ast.Dict | ast.Tuple


class GradedCode:
    """The code that one `function` reaches or, with none, that any of the `entry_points` does."""

    def __init__(
        self,
        trees: Mapping[str, ast.Module],
        main: str,
        provided: ast.Module,
        is_notebook: bool,
        entry_points: Collection[str],
        function: str | None = None,
    ) -> None:
        self._main, self._entry_points, self._function = main, entry_points, function
        self._programs = [
            file
            for file in (trees if AS_PROGRAM in entry_points else ())
            if file == main or file.endswith("/__main__.py") or file in entry_points
        ]
        run = [*self._programs, *[main] * is_notebook]
        in_cells = split_notebook(trees[main], main) if is_notebook and main in trees else {}
        self._written = in_cells.keys() - {main}
        self._index = SourceIndex({**trees, **in_cells}, main, run, provided)
        self._meanings = Meanings(self._index)
        graded = [each for name in entry_points for each in self._look_up(name)]
        self._roots = self._look_up(function) if function else graded
        self._links = Links(self._index, self._meanings, self._parts_of([*graded, *self._roots]))
        self._starts = self._parts_of(self._roots)
        self._starts += self._changers()
        if not function:
            self._starts += self._top_level()
        self._parts = self._links.reach(self._starts, without=[How.GUESS])
        if not function:  # a check may call a method of an object that it was handed
            self._parts = self._links.reach(self._with_methods(), without=[How.GUESS])

    @property
    def is_defined(self) -> bool:
        return bool(self._roots) or not self._function

    @property
    def start(self) -> tuple[str, int] | None:
        """The file and the line at which the function is defined."""
        own = self._starts[:1] if self._function else []
        return next(((self._shown(part.file), part.node.lineno) for part in own), None)

    def forbidden_uses(self, words: Collection[str]) -> list[Finding]:
        """Return the file, the line and the word of each use of these words, in order.

        The student's own names don't count, but for another function that the exercise asks for.
        """
        others = {*self._entry_points} - BUILTINS - CONSTRUCTS.keys() if self._function else set()
        uses = [use for use in self._uses(self._parts) if not use.is_own or use.word in others]
        if RECURSION in words:
            calls = self._links.recursive_calls(self._parts, by=[How.CALLS])
            uses += [Use(part.file, line, RECURSION) for part, line in calls]
        found = {
            (self._shown(use.file), use.line, word)
            for use in uses
            for word in words
            if use.is_of(word)
        }
        return sorted(found, key=lambda use: (use[0] != self._main, use))

    def missing(self, words: Collection[str]) -> list[str]:
        """Return those of the words that the code doesn't use."""
        taken = BUILTINS | CONSTRUCTS.keys()
        uses = self._uses(self._links.reach(self._parts))
        uses = [use for use in uses if not (use.is_own and use.word in taken)]
        used = {word for word in words if any(use.is_of(word) for use in uses)}
        if RECURSION in words and self.recursive:
            used.add(RECURSION)
        return [word for word in words if word not in used]

    @cached_property
    def recursive(self) -> list[Span]:
        """The functions that may lead back to themselves."""
        calls = self._links.recursive_calls(self._links.reach(self._parts), by=_ANY_CALL)
        return sorted({_span(part) for part, _ in calls})

    @property
    def is_blank(self) -> bool:
        """Whether there is no code, or only functions that are plainly placeholders."""
        starts = [part for part in self._starts if not isinstance(part.node, ast.ClassDef)]
        return all(map(_is_placeholder, starts)) and not any(
            isinstance(part.node, ast.ClassDef) and len(part.nodes) > 1 for part in self._starts
        )

    @property
    def is_idle(self) -> bool:
        """Whether the code works nothing out, or its function never looks at what it is given."""
        if all(isinstance(node, _IDLE | _EMPTY) for part in self._parts for node in part.nodes):
            return True
        return all(map(_ignores_its_parameters, self._starts))

    @property
    def essence(self) -> list[str]:
        """The code as text that doesn't change with comments, layout or the order of parts."""
        return sorted(" ".join(map(_essence, part.nodes)) for part in self._parts)

    @property
    def can_be_watched(self) -> bool:
        """Whether the recursive functions run from the lines at which they were read."""
        return self._written.isdisjoint(file for file, _, _ in self.recursive)

    def _shown(self, file: str) -> str:
        """Return the file that holds a module's lines. One that a notebook writes is in a cell."""
        return self._main if file in self._written else file

    def _look_up(self, name: str) -> list[Binding]:
        """Return the bindings of a name in the main file or, failing that, in another."""
        if name[0] == ".":  # a check's own `result` is more likely than the student's variable
            return [each for each in self._look_up(name[1:]) if not each.part.is_statement]
        named = self._meanings.bindings_named
        found = named(f"{module_of(self._main)}.{name}") or named(name)
        return found or [each for file in self._index.modules for each in named(f"{file}.{name}")]

    def _parts_of(self, bindings: list[Binding]) -> list[CodePart]:
        """Return the parts that make these bindings. A class brings its public methods."""
        parts = [each.part for each in bindings if not each.is_global]
        parts += [m.part for b in bindings for m in self._meanings.of_binding(b) if m.part]
        for owner in [each for part in parts for each in self._meanings.ancestry(part)]:
            names = self._index.inside[owner.node].bindings
            public = [name for name in names if name[0] != "_" or name.endswith("__")]
            parts += [each.part for name in public for each in self._meanings.members(owner, name)]
        return list(dict.fromkeys(parts))

    def _changers(self) -> Iterator[CodePart]:
        """Yield the top-level code that goes on to fill a graded variable, or to add to a class."""
        for root in self._roots:
            for part in self._links.changers(root):
                if root.part.is_statement or not self._links.is_self_test(part):
                    yield part

    def _top_level(self) -> list[CodePart]:
        """Return the top-level statements of the programs, and of the modules that they import."""
        index, files = self._index, [*self._programs]
        statements = [part for part in index.parts if part.is_statement and not _is_import(part)]
        for file in files:
            nodes = [node for part in index.parts if part.file == file for node in part.nodes]
            imported = {*pysource.imported_modules(nodes), *map(index.imported.get, nodes)}
            files += {p.file for p in statements if module_of(p.file) in imported} - {*files}
        return [part for part in statements if part.file in files]

    def _with_methods(self) -> Iterator[CodePart]:
        attributes = [name for name in self._entry_points if name[0] == "."]
        for part in self._parts:
            yield part
            for name in attributes if isinstance(part.node, ast.ClassDef) else ():
                yield from (each.part for each in self._meanings.members(part, name[1:]))

    def _uses(self, parts: list[CodePart]) -> list[Use]:
        uses = [use for part in parts for use in uses_in(part, self._index, self._meanings)]
        for root in self._roots:  # as in `from math import pow as power`
            if isinstance(root.node, ast.alias):
                uses += imported_uses(root, self._meanings)
        return uses


def read_rule(rule: ReadRule) -> RuleReading:
    """Read the student's files, and say how they stand to a rule."""
    code, stub = _graded_code(rule, rule.sources), _graded_code(rule, rule.stubs)
    reading = RuleReading(
        progress="written",
        forbidden_uses=code.forbidden_uses(rule.forbid),
        missing=code.missing(rule.require),
        recursive=code.recursive if RECURSION in rule.require and code.can_be_watched else [],
        start=code.start,
    )
    if not code.is_defined:
        return reading._replace(progress="undefined")
    if code.is_blank:
        return reading._replace(progress="blank")
    if code.is_idle or code.essence == stub.essence:
        return reading._replace(progress="like_a_stub")
    return reading


def _graded_code(rule: ReadRule, sources: Mapping[str, bytes]) -> GradedCode:
    trees = {}
    for file, source in sources.items():
        # Python will say what is wrong with such a file, if it is ever imported.
        with suppress(SyntaxError, ValueError, LookupError, RecursionError):
            trees[file] = pysource.parse(decode_source(source), file)
    provided = pysource.parse(rule.provided)
    return GradedCode(
        trees, rule.main, provided, rule.is_notebook, rule.entry_points, rule.function
    )


def _span(part: CodePart) -> Span:
    first = min(node.lineno for node in (part.node, *getattr(part.node, "decorator_list", ())))
    return part.file, first, part.node.end_lineno or first


def _is_import(part: CodePart) -> bool:
    return isinstance(part.node, ast.Import | ast.ImportFrom)


def _is_placeholder(part: CodePart) -> bool:
    """Return whether a function does nothing, or gives one constant whatever it is given."""
    if not isinstance(part.node, Function):
        return False
    match [node for node in part.nodes[1:] if isinstance(node, ast.stmt)]:
        case [] | [ast.Return(None | ast.Constant(None))]:
            return True
        case [ast.Raise(ast.Name(error) | ast.Call(ast.Name(error)))]:
            return error == "NotImplementedError"
        case [ast.Return(ast.Constant() | ast.List([]) | ast.Dict([]) | ast.Tuple([]))]:
            return bool(parameters_of(part))
    return False


def _ignores_its_parameters(part: CodePart) -> bool:
    inputs = parameters_of(part)
    read = (node.id for node in ast.walk(part.node) if isinstance(node, ast.Name))
    return bool(inputs) and inputs.isdisjoint(read)


def _essence(node: ast.AST) -> str:
    """Return a node without its children. Its operators are no nodes of a part, so they stay."""
    fields = [value for _, value in ast.iter_fields(node)]
    fields += getattr(node, "ops", ())
    operators = ast.operator | ast.cmpop | ast.boolop | ast.unaryop
    words = [
        type(each).__name__
        for each in (node, *fields)
        if each is node or isinstance(each, operators)
    ]
    return " ".join([*words, *(str(hash(v)) for v in fields if isinstance(v, str | int | float))])
