"""Compares two values, and finds their first difference."""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from grader.values import SEQUENCES, SETS, is_structure, value_type, wire
from grader.values.numbers import NUMBERS, Margins, close
from grader.values.show import Marked, Path, Verbatim, show
from grader.values.texts import look_alike_among, text_problem

if TYPE_CHECKING:
    from grader.values.pairing import Matcher

_FAMILIES = dict, SETS, (bytes, bytearray), *SEQUENCES  # within one, the type doesn't matter
_MISSING = Verbatim("no such attribute")


@dataclass(frozen=True)
class Difference:
    """What is wrong with an actual value, and where in it."""

    problem: Callable[[], str]  # worded on demand: pairing finds many that nobody reads
    path: Path = ()
    actual_path: Path = ()  # the same, unless a key matched within the tolerance
    tables: Callable[[], tuple[Marked, Marked]] | None = None  # the two values, drawn by their type
    is_in_structure: bool = False  # some step of the path is an attribute of a provided object

    def under(self, step: Any, actual_step: Any) -> "Difference":
        """Return this difference as it is seen from the containers that hold the two parts."""
        return replace(self, path=(step, *self.path), actual_path=(actual_step, *self.actual_path))

    def __str__(self) -> str:
        problem = self.problem()
        where = "".join(f"[{show(step, 40)}]" for step in self.path[:8])
        if self.is_in_structure:
            from grader.values.structures import path_text

            where = path_text(self.path)
        if where:
            return f"At {where}: {problem}."
        return f"{problem[0].upper()}{problem[1:]}."


# It yields an expected and an actual value, is sent their difference or None, and returns its own.
Search = Generator[tuple[Any, Any], Any, Difference | None]


def difference(
    expected: Any, actual: Any, tolerance: float | None = None, any_order: bool = False
) -> Difference | None:
    """Return the first difference between two values, or None if they count as equal.

    `any_order` frees the order of the outermost list or tuple, or of an array's or a frame's rows.
    """
    if (registered := value_type(expected)) and registered.difference:
        found: Difference | None = registered.difference(expected, actual, tolerance, any_order)
        return found
    comparison = _Comparison(expected, tolerance)
    if any_order and isinstance(expected, list | tuple) and type(actual) is type(expected):
        return comparison.run(comparison.in_any_order(list(expected), list(actual)))
    return comparison.run(_ask(expected, actual))


def _ask(expected: Any, actual: Any) -> Search:
    found: Difference | None = yield expected, actual
    return found


@cache
def _matcher_class() -> type["Matcher"]:
    """Import it on demand, since most values have no part whose order is free."""
    from grader.values.pairing import Matcher

    return Matcher


class _Comparison:
    """One walk over two values, with a stack of searches in place of recursion.

    A search of two containers yields each pair of parts that it wants compared. If it called
    itself, it would pass Python's recursion limit on values that the wire accepts.
    """

    def __init__(self, expected: Any, tolerance: float | None) -> None:
        self._tolerance, self._margins = tolerance, Margins(lambda: expected)
        self._shared_matcher: Matcher | None = None
        self._known: dict[tuple[int, int], Difference | None] = {}
        self._entered: set[int] = set()  # the structures that are being searched

    def _matcher(self) -> "Matcher":
        self._shared_matcher = self._shared_matcher or _matcher_class()(self._tolerance)
        return self._shared_matcher

    def run(self, search: Search) -> Difference | None:
        searches, found = [search], None
        while searches:
            try:
                expected, actual = searches[-1].send(found)
            except StopIteration as end:
                searches.pop()
                found = end.value
                continue
            if inner := self._search_for(expected, actual):
                searches.append(inner)
                found = None
            else:
                found = self._single(expected, actual)
        return found

    def _search_for(self, expected: Any, actual: Any) -> Search | None:
        if isinstance(expected, SEQUENCES) and _family(actual) is _family(expected):
            return _in_order(expected, actual)
        if is_structure(expected) and isinstance(actual, type(expected)):
            return self._structures(expected, actual)
        if isinstance(expected, dict) and isinstance(actual, dict):
            return self._once(self._dicts, expected, actual)
        if isinstance(expected, SETS) and isinstance(actual, SETS):
            return self._once(self._sets, expected, actual)
        return None

    def _once(self, search: Callable[[Any, Any], Search], expected: Any, actual: Any) -> Search:
        """Search two containers, or repeat what was found the first time.

        Pairing may ask about two items again, and the work would multiply at each level.
        """
        pair = id(expected), id(actual)
        if pair not in self._known:
            self._known[pair] = yield from search(expected, actual)
        return self._known[pair]

    def _structures(self, expected: Any, actual: Any) -> Search:
        """Compare two provided objects by the expected one's attributes, or by their own `==`."""
        from grader.values.structures import Attribute, compared_attributes

        pair, before = (id(expected), id(actual)), len(self._known)
        if pair in self._known:
            return self._known[pair]
        if id(expected) in self._entered:
            return Difference(lambda: "expected a link back to an earlier object")
        if id(actual) in self._entered:
            return Difference(lambda: "this links back to an earlier object")
        self._known[pair] = None  # a cycle that leads back here has found no difference
        self._entered.update(pair)
        for name, item in compared_attributes(expected).items():
            theirs = getattr(actual, name, _MISSING)
            found: Difference | None = yield item, theirs
            if found and not _equal_by_own_rule(expected, actual):
                while len(self._known) > before:  # these rest on the two being equal
                    self._known.popitem()
                step = Attribute(name)
                self._known[pair] = replace(found.under(step, step), is_in_structure=True)
                break
        self._entered.difference_update(pair)
        return self._known[pair]

    def _single(self, expected: Any, actual: Any) -> Difference | None:
        """Compare two values that are not containers of one kind."""
        ours, theirs = value_type(expected), value_type(actual)
        if not theirs and type(actual).__module__ == "numpy":  # a mirror keeps a scalar's type
            with suppress(wire.WireError):
                actual = wire.plain(actual)
        if ours and ours.difference:
            return difference(expected, actual, self._tolerance)
        if ours and ours.compared_as:
            expected = ours.compared_as(expected)
        if theirs and theirs.compared_as:
            actual = theirs.compared_as(actual)
        if isinstance(expected, NUMBERS) and isinstance(actual, NUMBERS):
            same = close(expected, actual, self._tolerance, self._margins)
        elif type(expected) is not type(actual) and _family(expected) != _family(actual):
            return Difference(lambda: f"expected {_typed(expected)}, but got {_typed(actual)}")
        else:
            same = expected == actual
        return None if same else Difference(lambda: _instead(expected, actual))

    def _dicts(self, expected: dict[Any, Any], actual: dict[Any, Any]) -> Search:
        # A key that both have goes with itself, or a wide tolerance would let values change places.
        missing = [key for key in expected if key not in actual]
        extra = [key for key in actual if key not in expected]
        if missing or extra:
            unmatched = yield from self._near(expected, actual, missing, extra)
            if unmatched:
                return unmatched
        for key, item in expected.items():
            found: Difference | None = (yield item, actual[key]) if key in actual else None
            if found:
                return found.under(key, key)
        return None

    def _near(
        self, expected: dict[Any, Any], actual: dict[Any, Any], missing: list[Any], extra: list[Any]
    ) -> Search:
        """Compare the entries of two dicts whose keys can match only within the tolerance."""
        keys = self._matcher().pairing(missing, extra)
        if (unpaired := (yield from keys.first_unpaired())) is not None:
            return Difference(lambda: _missing("key", missing[unpaired], keys.spare()))
        if spare := keys.spare():
            first = next(filter(set(spare).__contains__, extra))
            return Difference(lambda: f"the key {show(first, 60)} is not expected")
        for index, key in enumerate(missing):
            partner = keys.partner(index)
            found: Difference | None = yield expected[key], actual[partner]
            if found:
                # Where several keys are near each other, another pairing may suit the values.
                ours = [(key, expected[key]) for key in missing]
                theirs = [(key, actual[key]) for key in extra]
                return (yield from self.in_any_order(ours, theirs)) and found.under(key, partner)
        return None

    def _sets(self, expected: set[Any], actual: set[Any]) -> Search:
        if all(type(member) in (str, int, float) for member in expected) and expected == actual:
            return None
        # Sorted, since a set's own order changes from one run to the next.
        return (yield from self.in_any_order(self._matcher().in_order(expected), list(actual)))

    def in_any_order(self, expected: list[Any], actual: list[Any]) -> Search:
        if len(expected) != len(actual):
            return _other_length(expected, actual)
        items = self._matcher().pairing(expected, actual)
        if (index := (yield from items.first_unpaired())) is None:
            return None
        return Difference(lambda: _missing("item", expected[index], items.spare()))


def _in_order(expected: Any, actual: Any) -> Search:
    for index, pair in enumerate(zip(expected, actual, strict=False)):
        found: Difference | None = yield pair
        if found:
            return found.under(index, index)
    return _other_length(expected, actual) if len(expected) != len(actual) else None


def _equal_by_own_rule(expected: Any, actual: Any) -> bool:
    """Whether the author has written an `__eq__`, by which the two are equal."""
    code = getattr(type(expected).__eq__, "__code__", None)
    if code is None or code.co_filename.startswith("<"):  # a dataclass's says nothing new
        return False
    with suppress(RecursionError, AttributeError, TypeError):
        return (expected == actual) is True
    return False


def _family(value: Any) -> Any:
    return next((family for family in _FAMILIES if isinstance(value, family)), type(value))


def _other_length(expected: Any, actual: Any) -> Difference:
    return Difference(lambda: f"expected a length of {len(expected)}, but got {len(actual)}")


def _missing(noun: str, item: Any, spare: list[Any]) -> str:
    problem = f"the {noun} {show(item, 60)} is missing"
    remark = look_alike_among(item, spare)
    return f"{problem}. {remark}" if remark else problem


def _instead(expected: Any, actual: Any) -> str:
    if isinstance(expected, str):
        return text_problem(expected, actual)
    return f"expected {show(expected, 60)}, but got {show(actual, 60)}"


def _typed(value: Any) -> str:
    if value is None or value is _MISSING or is_structure(value):
        return show(value, 60)
    return f"{show(value, 40)} ({type(value).__name__})"
