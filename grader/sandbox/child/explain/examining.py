"""What an exception's line held when it raised, and what was probably meant there."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from importlib import import_module
from itertools import islice
from types import FrameType, ModuleType
from typing import Any

from grader.sandbox.child.explain.outline import Outlines, expressions_on
from grader.sandbox.child.explain.safe_eval import SEQUENCES, UNKNOWN, SafeEvaluator, attributes_of
from grader.sandbox.child.explain.safe_repr import FUNCTIONS, base_of, length_of, safe_repr
from grader.sandbox.protocol import Examined

_LEAST_SIMILARITY = 0.7
_USUAL_IMPORTS = "collections", "math", "itertools", "functools", "copy"
_MOST_CANDIDATES = 2000
_FUNCTION_TYPES = [f"'{kind.__name__}'" for kind in FUNCTIONS]


def examine(error: BaseException, outlines: Outlines) -> Examined:
    """Return the values and a clue for the last of the student's lines that the error crossed."""
    trace, last = error.__traceback__, None
    while trace:
        if own_line := outlines.of(trace.tb_frame.f_code.co_filename).get(trace.tb_lineno):
            if own_line.has_handler:  # which may have changed the values since
                return Examined([], "")
            last = trace
        trace = trace.tb_next
    if last is None:
        return Examined([], "")
    frame, line = last.tb_frame, last.tb_lineno
    statement = outlines.of(frame.f_code.co_filename)[line].statement
    evaluator = SafeEvaluator(frame, expressions_on(statement, line), line)
    if last.tb_next:  # it comes from a library or from provided code, and is about their names
        return Examined(evaluator.values(), "")
    lengths = _lengths(evaluator) if isinstance(error, IndexError) else ()
    return Examined(evaluator.values(lengths), _clue(error, frame, evaluator) or "")


def _clue(error: BaseException, frame: FrameType, evaluator: SafeEvaluator) -> str | None:
    if isinstance(error, NameError) and error.name and not isinstance(error, UnboundLocalError):
        return _unknown_name(error.name, frame, evaluator)
    if isinstance(error, KeyError) and error.args:
        return _missing_key(error.args[0], evaluator)
    if isinstance(error, TypeError | AttributeError) and (uncalled := _uncalled(error, evaluator)):
        return uncalled
    if isinstance(error, AttributeError) and error.name:
        return _missing_attribute(error.name, error.obj)
    return None


def _lengths(evaluator: SafeEvaluator) -> Iterator[str]:
    """Yield the length of each indexed sequence on the line, unless its index is in range."""
    for node in evaluator.nodes():
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            sequence = evaluator.value(node.value)
            if base_of(sequence, SEQUENCES) and evaluator.value(node) is UNKNOWN:
                yield f"len({ast.unparse(node.value)}) = {length_of(sequence)}"


def _unknown_name(name: str, frame: FrameType, evaluator: SafeEvaluator) -> str | None:
    if name in sys.stdlib_module_names:
        return f"If you mean the module `{name}`, your file needs `import {name}`."
    known = vars(builtins) | frame.f_globals | dict(frame.f_locals)
    called = [node.func for node in evaluator.nodes() if isinstance(node, ast.Call)]
    if not any(isinstance(node, ast.Name) and node.id == name for node in called):
        return _did_you_mean(name, known)
    for module in _USUAL_IMPORTS:
        if name in vars(import_module(module)):
            return f"If you mean the usual `{name}`, you need `from {module} import {name}`."
    return _did_you_mean(name, [each for each, value in known.items() if callable(value)])


def _missing_key(key: Any, evaluator: SafeEvaluator) -> str | None:
    for node in evaluator.nodes():
        if isinstance(node, ast.Subscript) and evaluator.value(node) is UNKNOWN:
            container, asked = evaluator.value(node.value), evaluator.value(node.slice)
            if base_of(container, (dict,)) and safe_repr(asked) == safe_repr(key):
                keys = [safe_repr(each) for each in islice(dict.keys(container), _MOST_CANDIDATES)]
                return _about_keys(ast.unparse(node.value), safe_repr(key), keys)
    return None


def _about_keys(owner: str, missing: str, keys: list[str]) -> str:
    if not keys:
        return f"`{owner}` is empty, so it has no key {missing}."
    unquoted = {key.strip("'"): key for key in keys}
    if close := _closest(missing.strip("'"), unquoted):
        return f"`{owner}` has no key {missing}. Did you mean {unquoted[close]}?"
    more = ", …" if len(keys) > 6 else ""
    return f"`{owner}` has no key {missing}. It has {', '.join(keys[:6])}{more}."


def _missing_attribute(name: str, owner: Any) -> str | None:
    if base_of(owner, (dict,)) and dict.__contains__(owner, name):
        return f'This is a dict, and {name!r} is one of its keys: write `["{name}"]`.'
    names = vars(owner) if type(owner) is ModuleType else type.__dir__(type(owner))
    return _did_you_mean(name, [*attributes_of(owner), *names])


def _uncalled(error: BaseException, evaluator: SafeEvaluator) -> str | None:
    """Return a clue if the error is about a function, and the line leaves just one uncalled."""
    message = str(error.args[0]) if error.args else ""
    if not any(kind in message for kind in _FUNCTION_TYPES):
        return None
    called = [node.func for node in evaluator.nodes() if isinstance(node, ast.Call)]
    passed = [node.value for node in evaluator.nodes() if isinstance(node, ast.keyword)]
    others = [node for node in evaluator.nodes() if node not in called and node not in passed]
    found = {name for node in others if (name := _function_name(node, evaluator))}
    if len(found) != 1:
        return None
    [name] = found
    return f"`{name}` is used without being called. A call needs brackets: `{name}(…)`."


def _function_name(node: ast.AST, evaluator: SafeEvaluator) -> str | None:
    value = evaluator.value(node)
    if type(value) in FUNCTIONS:
        return str(value.__name__)
    if isinstance(node, ast.Attribute) and (owner := evaluator.value(node.value)) is not UNKNOWN:
        return node.attr if callable(getattr(type(owner), node.attr, None)) else None
    return None


def _did_you_mean(name: str, names: Iterable[Any]) -> str | None:
    known = [each for each in names if type(each) is str and not each.startswith(("__", "."))]
    close = _closest(name, known[:_MOST_CANDIDATES])
    return close and f"Did you mean `{close}`?"


def _closest(name: str, names: Iterable[str]) -> str | None:
    by_lower_case = {each.lower(): each for each in names}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=_LEAST_SIMILARITY)
    return by_lower_case[close[0]] if close else None
