"""A stretch of an example that judges nothing, and so may run on either side."""

import ast
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from grader.checks.doctests.holding_back.judgements import is_plain, names_in
from grader.checks.doctests.holding_back.vocabulary import (
    OF_THE_CHILD,
    READS_ANY_NAME,
    library_imports,
)
from grader.pysource import Definition, bound_names, name_bound_by, walk_scope


@dataclass(frozen=True)
class ExamplePiece:
    """An expression or a statement, with what decides where it runs."""

    node: ast.expr | ast.stmt
    is_at_prompt: bool = False  # a statement outside any function, so its names are global
    is_stored: bool = False  # its value is kept, and may have to be sent later
    is_formula: bool = False  # it may work an answer out from the student's data
    is_sent: bool = False  # it can hold no answer

    @cached_property
    def source(self) -> str:
        return ast.unparse(self.node) + "\n"

    @property
    def mode(self) -> str:
        """How it is compiled."""
        if isinstance(self.node, ast.expr):
            return "eval"
        return "single" if self.is_at_prompt else "exec"

    @cached_property
    def code(self) -> CodeType:
        return compile(self.source, "<example>", self.mode, dont_inherit=True)

    @cached_property
    def binds(self) -> list[str]:
        return sorted(bound_names(self.node) - {"*"})

    @cached_property
    def deletes(self) -> list[str]:
        names = (node for node in walk_scope(self.node) if isinstance(node, ast.Name))
        return [name.id for name in names if isinstance(name.ctx, ast.Del)]

    @cached_property
    def reads(self) -> list[str]:
        """The names that it takes from outside."""
        free = set(_free_names(symtable.symtable(self.source, "<example>", "exec")))
        if free & READS_ANY_NAME:
            free.update(re.findall(r"[^\W\d]\w*", self.source))
        return sorted(free - {*self.binds} | set(_read_before_bound(self.node)))

    @cached_property
    def made_global(self) -> list[str]:
        """The names that its functions may bind at any later time."""
        nodes = (node for node in ast.walk(self.node) if isinstance(node, ast.Global))
        return [name for node in nodes for name in node.names]

    @cached_property
    def needs_the_child(self) -> bool:
        """Whether only the child can run it, whatever its names hold."""
        return self.is_sent or any(map(_needs_the_child, ast.walk(self.node)))

    @cached_property
    def can_use_copies(self) -> bool:
        """Whether it works something out, in a way for which equal values are interchangeable."""
        kinds = {type(node) for node in ast.walk(self.node)}
        computing = ast.Call, ast.BinOp, ast.ListComp, ast.SetComp, ast.DictComp
        asks_identity = not kinds.isdisjoint((ast.Is, ast.IsNot))
        return self.mode == "eval" and not kinds.isdisjoint(computing) and not asks_identity


def _free_names(table: symtable.SymbolTable) -> Iterator[str]:
    is_top = table.get_type() == "module"
    for symbol in table.get_symbols():
        is_read = symbol.is_referenced() and (
            not symbol.is_assigned() if is_top else symbol.is_global()
        )
        if is_read or symbol.is_declared_global():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _free_names(inner)


def _read_before_bound(statement: ast.AST) -> Iterator[str]:
    """Yield the names that a statement binds, but whose old values it may use, as in `n += 1`."""
    unbound = bound_names(statement)
    for node in walk_scope(statement):
        match node:
            case ast.AugAssign() | ast.Delete():
                yield from names_in(node) & unbound
            case ast.Assign(value=value) | ast.NamedExpr(value=value) | ast.For(iter=value):
                yield from names_in(value) & unbound
            case ast.Name(name, ast.Load()) if name in unbound:
                yield name
        unbound.discard(name_bound_by(node) or "")


def _needs_the_child(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr=name, ctx=context):
            return bool(OF_THE_CHILD.fullmatch(name)) or not isinstance(context, ast.Load)
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return len(library_imports(node)) < len(aliases)
        case ast.Global() | ast.Nonlocal() | ast.Delete():
            return True
    return isinstance(node, Definition) and not is_plain(node)
