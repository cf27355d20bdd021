"""Holding a student's source to a rule. The handlers are in child/rules/."""

import ast
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from grader.sandbox.operations import Operation

AS_PROGRAM = "__main__"  # among the entry points: the file is also run from top to bottom
RECURSION, IMPORT = "recursion", "import"

_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
_FOR = ast.For, ast.AsyncFor

# The words of a rule that are no names, each with the syntax that it stands for.
CONSTRUCTS: dict[str, tuple[type[ast.AST], ...]] = {
    RECURSION: (),
    IMPORT: (),
    "loop": (*_FOR, ast.While, *_COMPREHENSIONS),
    "for": (*_FOR, *_COMPREHENSIONS),
    "for statement": _FOR,
    "while": (ast.While,),
    "comprehension": _COMPREHENSIONS,
    "list comprehension": (ast.ListComp,),
    "set comprehension": (ast.SetComp,),
    "dict comprehension": (ast.DictComp,),
    "generator expression": (ast.GeneratorExp,),
    "if": (ast.If, ast.IfExp),
    "match": (ast.Match,),
    "try": (ast.Try, getattr(ast, "TryStar", ast.Try)),
    "with": (ast.With, ast.AsyncWith),
    "raise": (ast.Raise,),
    "assert": (ast.Assert,),
    "break": (ast.Break,),
    "continue": (ast.Continue,),
    "return": (ast.Return,),
    "yield": (ast.Yield, ast.YieldFrom),
    "lambda": (ast.Lambda,),
    "class": (ast.ClassDef,),
    "global": (ast.Global,),
    "nonlocal": (ast.Nonlocal,),
    "del": (ast.Delete,),
    "assignment": (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.NamedExpr),
    "slice": (ast.Slice,),
    "f-string": (ast.JoinedStr,),
    "in": (ast.In, ast.NotIn),
    "and": (ast.And,),
    "or": (ast.Or,),
    "not": (ast.Not,),
    "+": (ast.Add,),
    "-": (ast.Sub,),
    "*": (ast.Mult,),
    "/": (ast.Div,),
    "//": (ast.FloorDiv,),
    "%": (ast.Mod,),
    "**": (ast.Pow,),
    "@": (ast.MatMult,),
    "<<": (ast.LShift,),
    ">>": (ast.RShift,),
    "&": (ast.BitAnd,),
    "|": (ast.BitOr,),
    "^": (ast.BitXor,),
}

Span = tuple[str, int, int]  # a file, and a first and a last line


class RuleReading(NamedTuple):
    """What the code that a rule is about was found to hold."""

    # `like_a_stub` is code that may be the author's, or that works nothing out.
    progress: Literal["undefined", "blank", "like_a_stub", "written"]
    forbidden_uses: list[tuple[str, int, str]]  # each as a file, a line and the rule's word
    missing: list[str]  # the required words that it doesn't use
    recursive: list[Span]  # the functions that may lead back to themselves
    start: tuple[str, int] | None  # where it is defined


@dataclass
class ReadRule(Operation[RuleReading]):
    """Read these files, and run none of them. The child must not have been given any to load."""

    main: str
    sources: dict[str, bytes]
    stubs: dict[str, bytes]
    provided: bytes
    is_notebook: bool
    entry_points: list[str]
    function: str | None
    require: list[str]
    forbid: list[str]

    is_chore = True

    def read(self, value: Any) -> RuleReading:
        return RuleReading(*value)  # no student code has run, so it can be believed


@dataclass
class WatchRecursion(Operation[None]):
    """Load the file, and from its first line on watch whether one of these functions recurses."""

    functions: list[Span]

    is_chore = True


@dataclass
class MayHaveRecursed(Operation[bool]):
    """Give False if the watch has been kept, and has seen no recursion."""

    is_chore = True

    def read(self, value: Any) -> bool:
        return value is not False
