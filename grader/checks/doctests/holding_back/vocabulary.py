"""Which names in a hidden example mean a built-in or a library, and so can be evaluated here."""

import ast
import builtins
import re
from dataclasses import dataclass, replace

from grader.checks.doctests.entry import Example
from grader.exercise import Exercise
from grader.exercise.modules import python_stubs
from grader.exercise.parameters import parse
from grader.pysource import Definition, bound_names, name_bound_by

# These only compute, so they give the same here as in the child.
LIBRARIES = {
    *("cmath", "collections", "copy", "datetime", "decimal", "fractions", "functools", "hashlib"),
    *("itertools", "json", "math", "numbers", "numpy", "operator", "pandas", "re", "statistics"),
    *("string", "types", "typing"),
}
READS_ANY_NAME = {"vars", "globals", "locals", "dir", "eval", "exec"}
_OF_THE_PROCESS = {
    *READS_ANY_NAME,
    *("breakpoint", "compile", "delattr", "exit", "getattr", "hash", "help", "id", "input"),
    *("open", "quit", "setattr"),
}
BUILTINS = {name for name in vars(builtins) if name[0] != "_"} - _OF_THE_PROCESS
# The parts of those libraries that use files, chance, settings or memory, or that run text as code.
OF_THE_CHILD = re.compile(
    r"random|sample|now|utcnow|today|eval|query|plot|hist|boxplot|style|load|loadtxt|save\w*|dump"
    r"|read_\w+|genfromtxt|fromfile|tofile|memmap|to_(csv|pickle|json|excel|parquet|sql|html)"
    r"|\w*options?|option_context|seterr|[gs]etcontext|base|flags|strides|\w*shares?_memory|__\w+__"
)
COMPARING_FUNCTION = re.compile(
    r"isinstance|isclose|allclose|array_equal|array_equiv|(not_)?equal|isin|setdiff1d|setxor1d"
    r"|assert_\w*(equal|allclose|less|ulp)|match|fullmatch|search|eq|ne|lt|le|gt|ge|contains|dist"
)
_STARRED = {
    "math": "isclose",
    "numpy": r"isclose|allclose|array|array_equal",
    "numpy.testing": r"assert_\w*(equal|allclose)",
}
_USUAL_IMPORTS = "import math, numpy, pandas, numpy as np, pandas as pd"
CLASS_NAME = re.compile(r"[A-Z]\w*[a-z]\w*")
MAKE_ARRAY = "make_array"  # of the package datascience, which many otter assignments use


@dataclass(frozen=True)
class Vocabulary:
    """What the author's versions of the student's file say about the names in some examples."""

    imports: dict[str, str]  # each name that the file takes from a library, with its statement
    redefined: list[str]  # the names of built-ins that it gives another meaning
    has_classes: bool  # it defines one, or the examples use one
    # In a test cell: the names that it sets for the student's functions to read, such as a mock.
    shared: tuple[str, ...] = ()


def vocabulary_in(code: list[ast.stmt], examples: list[Example]) -> Vocabulary:
    """Return the vocabulary of some examples, given the statements of the author's files."""
    nodes = [node for example in examples for node in example.nodes]
    owners = {id(node.value) for node in nodes if isinstance(node, ast.Attribute)}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    read = {name.id for name in names}
    # In `math == 90`, that is a variable of the student's.
    bare = {name.id for name in names if id(name) not in owners}
    usual = library_imports(ast.parse(_USUAL_IMPORTS).body[0])
    imports = {name: line for name, line in usual.items() if name not in bare}
    imports[MAKE_ARRAY] = f"import numpy\n{MAKE_ARRAY} = lambda *items: numpy.array(items)"
    others: set[str] = set()
    for statement in (*code, *(node for node in nodes if isinstance(node, ast.ImportFrom))):
        match statement:
            case ast.ImportFrom(str(module), [ast.alias("*")]) if module in _STARRED:
                starred = (name for name in read if re.fullmatch(_STARRED[module], name))
                imports |= {name: f"from {module} import {name}" for name in starred}
        imports |= (imported := library_imports(statement))
        others |= bound_names(statement) - imported.keys()
    return Vocabulary(
        imports={name: imports[name] for name in sorted(read & imports.keys() - others)},
        redefined=sorted(read & others & BUILTINS),
        has_classes=any(isinstance(node, ast.ClassDef) for node in (*code, *nodes))
        or any(map(CLASS_NAME.fullmatch, read - BUILTINS - imports.keys())),
    )


def vocabulary_of(exercise: Exercise, examples: list[Example], as_cell: bool = False) -> Vocabulary:
    """Return the vocabulary of some examples, by the stub, the reference and provided.py."""
    named = "\n".join(f"{name} = ..." for name in exercise.functions if name.isidentifier())
    stub = python_stubs(exercise).get(exercise.stub.name)
    sources = stub, exercise.reference, exercise.provided, named.encode()
    code = [each for source in sources for each in parse(source)]
    vocabulary = vocabulary_in(code, examples)
    if as_cell:
        bound = {name for each in examples for top in each.statements for name in bound_names(top)}
        vocabulary = replace(vocabulary, shared=(*sorted(bound & _read_by_functions(code)),))
    return replace(vocabulary, has_classes=True) if exercise.settings.classes else vocabulary


def _read_by_functions(code: list[ast.stmt]) -> set[str]:
    """Return the names that the functions and classes in this code take from outside."""
    read = set[str]()
    for definition in (each for each in code if isinstance(each, Definition)):
        nodes = list(ast.walk(definition))
        own = {node.arg if isinstance(node, ast.arg) else name_bound_by(node) for node in nodes}
        read.update(node.id for node in nodes if isinstance(node, ast.Name) and node.id not in own)
        read.update(name for node in nodes if isinstance(node, ast.Global) for name in node.names)
    return read


def library_imports(statement: ast.AST) -> dict[str, str]:
    """Return the names that a statement takes from LIBRARIES, each with an import of its own."""
    found: dict[str, str] = {}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        module = getattr(statement, "module", None)
        for alias in statement.names:
            parts = [*(module.split(".") if module else []), *alias.name.split(".")]
            is_usable = parts[0] in LIBRARIES and not any(map(OF_THE_CHILD.fullmatch, parts))
            if is_usable and alias.name != "*" and not getattr(statement, "level", 0):
                line = f"from {module} " * bool(module) + f"import {ast.unparse(alias)}"
                found |= dict.fromkeys(bound_names(alias), line)
    return found
