"""Holding a solution to the reference, in a hidden property. Authors import these from `grader`."""

from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from typing import Any

from grader.errors import GradeError
from grader.values.compare import difference


def assert_agrees(
    solution: Callable[..., Any],
    reference: Callable[..., Any],
    *args: Any,
    keywords: Mapping[str, Any] | None = None,
    raises: Collection[str] = (),
    skip_none: bool = False,
    in_place: bool | Collection[int] = False,
    tolerance: float | None = None,
    any_order: bool = False,
) -> None:
    """Call two functions on copies of the arguments, and compare their results as a case does.

    Where the reference raises one of `raises`, the solution must too. Where it raises anything
    else, or with `skip_none` returns None, the input is no fair one and nothing is asked. With
    `in_place`, the arguments must end up alike, and a None from the reference is not compared. It
    may list the places of those that must.
    """
    (ours, our_keywords), (theirs, their_keywords) = (
        deepcopy((args, keywords or {})) for _ in "12"
    )
    try:
        expected = reference(*ours, **our_keywords)
    except GradeError:
        raise
    except Exception as error:
        if type(error).__name__ in raises:
            _assert_raises(type(error).__name__, lambda: solution(*theirs, **their_keywords))
        return
    if expected is None and skip_none:
        return
    actual = solution(*theirs, **their_keywords)
    is_compared = expected is not None or not in_place
    if is_compared and (found := difference(expected, actual, tolerance, any_order)):
        raise AssertionError(str(found))
    after = zip([*ours, *our_keywords.values()], [*theirs, *their_keywords.values()], strict=True)
    for place, (wanted, got) in enumerate(after):
        is_asked_for = place in in_place if isinstance(in_place, Collection) else in_place
        if is_asked_for and (found := difference(wanted, got, tolerance)):
            raise AssertionError(f"The argument is not as it should be after the call. {found}")


def _assert_raises(name: str, call: Callable[[], Any]) -> None:
    try:
        call()
    except Exception as error:
        if name not in (kind.__name__ for kind in type(error).__mro__):
            raise
    else:
        raise AssertionError(f"Your function should raise {name} here, but it returned a value.")


def order_matters(
    function: Callable[[Any], Any], items: Any, *, words: bool = False, any_order: bool = False
) -> bool:
    """Return whether a function's result depends on the order of these items, as in a tie.

    A text's items are its characters, or its `words`. For a function that returns None, the result
    is what it leaves of the items.
    """
    results = []
    for order in two_orders(items, words):
        try:
            result = function(order := deepcopy(order))
        except GradeError:
            raise
        except Exception as error:
            result = type(error).__name__
        results.append(order if result is None else result)
    return difference(results[0], results[1], any_order=any_order) is not None


def choice_matters(function: Callable[[Any], Any], items: Any, *, places: bool = False) -> bool:
    """Return whether a function that picks from a list would pick others if it began elsewhere.

    It returns the items that it picks, or their `places`.
    """
    picks = set()
    for order in rotations(items):
        try:
            picks.add(picked(function(deepcopy(order)), order, places))
        except GradeError:
            raise
        except Exception:
            picks.add("")
    return len(picks) > 1


def picked(result: Any, items: Any, places: bool) -> str:
    """Describe the items that a result picks, in no order. It is empty if the result is no pick."""
    parts = result if isinstance(result, list | tuple) else [result]
    if places and all(type(part) is int and 0 <= part < len(items) for part in parts):
        return " ".join(sorted(repr(items[part]) for part in parts))
    are_items = not places and all(part in items for part in parts)
    return " ".join(sorted(map(repr, parts))) if are_items else ""


def rotations(items: Any) -> list[Any]:
    """Return a list or a tuple, begun at each of its items in turn."""
    return [items[start:] + items[:start] for start in range(len(items))]


def two_orders(items: Any, words: bool = False) -> list[Any]:
    """Return a list, a tuple, a dict or a text in two orders, between which every pair swaps."""
    if isinstance(items, str):
        parts = items.split() if words else list(items)
        return [(" " * words).join(order) for order in two_orders(parts)]
    ordered = sorted(items.items() if isinstance(items, dict) else items, key=repr)
    return [type(items)(ordered), type(items)(ordered[::-1])]
