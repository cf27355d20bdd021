"""Refusing a word in `require` or `forbid` that no student's code could ever be seen to use."""

import ast
import builtins
import keyword
import sys
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec

from grader.exercise import Exercise, layout, module_name, several
from grader.exercise.copies import is_handed_out
from grader.exercise.modules import python_stubs, reference_modules
from grader.exercise.parameters import parse
from grader.pysource import bound_names, imported_packages, name_bound_by
from grader.sandbox.operations.rules import CONSTRUCTS
from grader.text import suggest

_TYPES = list, dict, set, str, int, float, tuple, bytes, deque
_METHODS = sorted({name for kind in _TYPES for name in dir(kind)})
_USUAL_MODULES = (
    *("math", "itertools", "functools", "collections", "heapq", "bisect", "statistics"),
    *("random", "string", "copy", "operator", "fractions", "decimal", "re"),
)
# These may be forbidden on a machine that lacks them, since a student's may have them.
_LIBRARIES = {"numpy", "pandas", "scipy", "sklearn", "sympy", "networkx", "matplotlib", "seaborn"}
_LIBRARIES |= {"statsmodels", "torch", "tensorflow", "jax", "nltk", "requests", "sortedcontainers"}
_MEANT = {
    **{"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sns": "seaborn"},
    **{"elif": "if", "else": "if", "except": "try", "finally": "try", "from": "import"},
    **{"iteration": "loop", "recursive": "recursion", "case": "match", "=": "assignment"},
}
_HOW_TO_WRITE = (
    "Write a built-in (`sorted`), a method (`.sort`), an installed module or its member "
    f"(`math.sqrt`), or one of: {', '.join(CONSTRUCTS)}."
)


def word_problems(
    exercise: Exercise, key: str, words: Sequence[str], function: str | None = None
) -> Iterator[str]:
    """Yield what is wrong with each word under this key, and the remedy."""
    known = AuthorsNames(exercise)
    for word in () if is_handed_out(exercise) else words:
        own = known.defined if key == "require" else {*exercise.functions} if function else set()
        if word == function and word not in vars(builtins) and key == "forbid":
            remedy: str | None = "Write `recursion`."
        else:
            remedy = None if word in CONSTRUCTS or word in own else _remedy(word, known)
        if remedy:
            yield f"`{word}` in `{key}` would never be found in a student's code. {remedy}"


def function_problem(exercise: Exercise, function: str) -> str | None:
    """Say so if a rule is about a name that neither the stub nor the reference has."""
    known = AuthorsNames(exercise)
    names = known.defined | known.modules
    if is_handed_out(exercise) or function in names or names.issuperset(function.split(".")):
        return None
    advice = suggest(function, sorted(known.defined))
    return f"`{function}` is not in exercise.yaml, the stub or the reference. {advice}"


def conflict(required: Collection[str], forbidden: Collection[str], where: str) -> str | None:
    """Say so if nothing could meet a required word without using a forbidden one."""
    for word in required:
        syntax = set(CONSTRUCTS.get(word, ()))
        banned = {kind for other in forbidden for kind in CONSTRUCTS.get(other, ())}
        is_named = any(f"{word}.".startswith(f"{other}.") for other in forbidden)
        if is_named or (syntax and syntax <= banned):
            return f"`{word}` is required, but {where} forbids it. Take out one of the two."
    return None


class AuthorsNames:
    """The names in an exercise's stubs, reference and provided.py."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        exercise = self._exercise
        files = (
            *python_stubs(exercise).values(),
            exercise.reference,
            *reference_modules(exercise).values(),
        )
        return [node for file in files for each in parse(file) for node in ast.walk(each)]

    @cached_property
    def defined(self) -> set[str]:
        """The names that a student is to define."""
        exercise = self._exercise
        bound = (name_bound_by(node) for node in self._nodes if not isinstance(node, ast.alias))
        return {*exercise.functions, *several(exercise.settings.classes), *filter(None, bound)}

    @cached_property
    def provided(self) -> set[str]:
        return {name for each in parse(self._exercise.provided) for name in bound_names(each)}

    @cached_property
    def modules(self) -> set[str]:
        """Each part of the name of each of the exercise's own modules."""
        exercise = self._exercise
        files = [*python_stubs(exercise), *layout.authors_files(exercise, hidden=False)]
        files += [*exercise.files, exercise.stub.name]
        return {part for file in files for part in module_name(file).split(".")}

    @cached_property
    def libraries(self) -> set[str]:
        """The packages that the author's code imports."""
        return imported_packages([*self._nodes, *parse(self._exercise.provided)]) - self.modules

    def has_method(self, name: str) -> bool:
        """Return whether the exercise's code, or a library that it uses, may have such a method."""
        has_library = bool(self.libraries - sys.stdlib_module_names)
        return has_library or name in self.defined or name.encode() in self._exercise.provided


def _remedy(word: str, known: AuthorsNames) -> str | None:
    """Return what to write in place of a word that is no construct, or None if it is a name."""
    first, *rest = word.split(".")
    if word in _MEANT:
        return f"Write `{_MEANT[word]}`."
    if (
        not all(part.isidentifier() for part in (first or "_", *rest))
        or keyword.iskeyword(word)
        or not word
    ):
        return _respelling(word)
    if not first:
        return _method_remedy(rest, known)
    if first in vars(builtins) and first not in sys.stdlib_module_names:
        return f"Write `.{rest[-1]}`, which is that method of any object." if rest else None
    if first in sys.stdlib_module_names:
        return _member_remedy(first, rest[0]) if rest else None
    if first in _LIBRARIES | known.provided | known.modules or _is_installed(first):
        return None
    if first in _MEANT and rest:
        return f"Write `{'.'.join([_MEANT[first], *rest])}`."
    if word in known.defined:
        return "It is a name of the student's own, which only `require` can ask for."
    return _respelling(word)


def _method_remedy(parts: list[str], known: AuthorsNames) -> str | None:
    name = parts[-1]
    if len(parts) > 1:
        return f"Write `.{name}`."
    if name in _METHODS or known.has_method(name):
        return None
    if any(hasattr(import_module(module), name) for module in _USUAL_MODULES):
        return None
    close = [f".{each}" for each in get_close_matches(name, _METHODS, n=1, cutoff=0.8)]
    close = [name, *close] if name in vars(builtins) else close
    return f"Write {' or '.join(f'`{each}`' for each in close)}." if close else None


def _member_remedy(module: str, member: str) -> str | None:
    if module not in _USUAL_MODULES or hasattr(import_module(module), member):
        return None
    return suggest(member, _members(module))


def _members(module: str) -> list[str]:
    found = import_module(module)
    return list(getattr(found, "__all__", [name for name in dir(found) if name[0] != "_"]))


def _is_installed(package: str) -> bool:
    with suppress(ImportError, ValueError):
        found = find_spec(package)
        return bool(found and found.origin)  # any folder here would pass for a namespace package
    return False


def _respelling(word: str) -> str:
    """Return the words that the author may have meant."""
    if "," in word:
        return f"Write a list: [{word}]."
    bare = word.strip().removesuffix("()").removeprefix("import ").rpartition(".")[2]
    meant = (
        [bare]
        if bare != word and (bare in vars(builtins) or bare in sys.stdlib_module_names)
        else []
    )
    meant += [f".{bare}"] if bare in _METHODS else []
    meant += [f"{each}.{bare}" for each in _USUAL_MODULES if not meant and bare in _members(each)][
        :1
    ]
    everything = [*CONSTRUCTS, *vars(builtins), *_USUAL_MODULES, *sorted(_LIBRARIES)]
    meant = meant or [each for each in bare.lower().split()[:1] if each in CONSTRUCTS]
    meant = meant or get_close_matches(bare.lower(), everything, n=1, cutoff=0.75)
    return f"Write {' or '.join(f'`{each}`' for each in meant[:3])}." if meant else _HOW_TO_WRITE
