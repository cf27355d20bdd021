"""The strategy for a subject's arguments, as the source that the author gets.

Inputs are drawn by running that same source, so what is tried here is what the property will try.
It is our own text, with the examples as literals. A provided name in it only makes a `Made`.
"""

import builtins
from calendar import monthrange
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from hypothesis import assume, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument, Unsatisfiable

from grader.authoring.inputs.facts import COMMON_YEAR, Fact, FactKind, facts_in
from grader.authoring.inputs.leaves import Leeway, ValueShape
from grader.authoring.inputs.literals import Made, is_number, parts_in
from grader.authoring.inputs.shapes import (
    LIST_OR_TUPLE,
    Collection,
    greatest_size,
    shape_of,
    size_arguments,
)
from grader.authoring.inputs.subjects import Subject, Trial
from grader.checks.authors.hypothesis_adapter import Stop, drive, make_steady
from grader.storage import cache_folder

_TAKEN = {*vars(builtins), "st", "draw", "assume", "solution", "reference", "inputs", "width"}
_LONG_ITEM = 40  # characters, beyond which an item's strategy gets a line of its own
_LONG_LINE = 96
_SEARCHED = list, tuple, set, dict
_SHRINKING_TRIES = 1200


class _Found(Exception):
    """Tells Hypothesis that an input is one to shrink."""


@dataclass(frozen=True)
class InputSpace:
    """All the inputs that are shaped like a subject's examples, and keep to some facts."""

    subject: Subject
    facts: tuple[Fact, ...] = ()

    @classmethod
    def narrowest(cls, subject: Subject) -> "InputSpace":
        """Return the space that keeps every fact which held in the examples."""
        return cls(subject, tuple(facts_in(subject.examples, cls(subject).shapes)))

    def without(self, *facts: Fact) -> "InputSpace":
        return replace(self, facts=tuple(each for each in self.facts if each not in facts))

    def has(self, kind: FactKind, name: str) -> list[Fact]:
        return [fact for fact in self.facts if (fact.kind, fact.name) == (kind, name)]

    def is_of_words(self, name: str) -> bool:
        shape = self.shapes[name]
        return isinstance(shape, Collection) and shape.items is str.split

    def may_be_empty(self, name: str) -> bool:
        return isinstance(self.shapes[name], Collection) and not self._sizes(name)[0]

    def _is_varied(self, name: str) -> bool:
        """Return whether a list that needs two items has two different ones, as for a runner-up."""
        is_open = self.has("several", name) and not self.has("distinct", name)
        return bool(is_open) and all(
            isinstance(each, list | tuple) and len({*map(repr, each)}) > 1
            for each in self._seen(name)
        )

    @cached_property
    def shapes(self) -> dict[str, ValueShape]:
        names = self.subject.parameters
        return {name: shape_of(self._values(name), self._leeway(name)) for name in names}

    @property
    def function_name(self) -> str:
        return (
            "program_inputs" if self.subject.lines else f"{self.subject.name.split('.')[-1]}_inputs"
        )

    @cached_property
    def provided_names(self) -> set[str]:
        values = [each for name in self.subject.parameters for each in self._values(name)]
        return {part.name.split(".")[0] for part in parts_in(values) if isinstance(part, Made)}

    @property
    def helpers(self) -> list[str]:
        shapes = self.shapes.values()
        helpers = {s.helper for s in shapes if isinstance(s, Collection) and s.helper}
        return sorted(helpers) + [LIST_OR_TUPLE] * ("(list_or_tuple)" in self.source)

    @cached_property
    def source(self) -> str:
        """Return the source of a composite strategy, which gives the arguments in order."""
        names = self.subject.parameters
        in_order = sorted(names, key=lambda name: not isinstance(self.shapes[name], Collection))
        lines = [line for name in in_order for line in self._lines(name)]
        for fact in self.facts:
            if fact.kind == "at_most":
                lines.append(f"assume({variable(fact.name)} <= {variable(fact.other)})")
            elif fact.kind == "date":
                year = "year" if "year" in names else COMMON_YEAR
                lines.append("assume(1 <= month <= 12 and day >= 1)")
                lines.append(f"day = min(day, monthrange({year}, month)[1])")
        lines.append(f"return {', '.join(map(variable, names))}")
        body = "".join(f"    {line}\n" for line in lines)
        return f"@st.composite\ndef {self.function_name}(draw):\n{body}"

    def in_words(self) -> Iterator[str]:
        """Yield a sentence on each parameter."""
        if self.subject.lines:
            yield f"The input is {self.subject.lines.words}."
        for name, shape in self.shapes.items():
            words = shape.words
            if isinstance(shape, Collection):
                least, most = self._sizes(name)
                unit = "words" if self.is_of_words(name) else "items"
                unit = "characters" if shape.alphabets else unit
                words = f"{shape.noun} of {least} to {most} {unit}, each {words}"
            elif self.has("within_length", name):
                words = f"a whole number from {self._leeway(name).least}"
            implied = [] if isinstance(shape, Collection) else self.has("not_negative", name)
            implied += self.has("distinct", name)[:1] if self.has("distinct", name)[1:] else []
            facts = [str(f) for f in self.facts if f.name == name and str(f) and f not in implied]
            facts += ["has two different items"] * self._is_varied(name)
            yield f"`{name}` is {words}." + (f" It {', and '.join(facts)}." if facts else "")

    def draw(self, count: int, series: int = 0) -> list[Trial]:
        """Return up to this many inputs. Series 0 is what a property of this size gets."""
        return list(dict.fromkeys(map(self._trial, _drawn(self._strategy, count, series))))

    def smallest(self, is_wanted: Callable[[Trial], bool], count: int, series: int) -> Trial | None:
        """Draw as `draw` does until an input is wanted, and have Hypothesis shrink that."""
        wanted, tries = list[Trial](), iter(range(_SHRINKING_TRIES))

        def attempt(drawn: Any) -> None:
            if next(tries, None) is None:
                raise Stop
            if (trial := self._trial(drawn)) in wanted or is_wanted(trial):
                wanted.append(trial)
                raise _Found

        with suppress(_Found):
            self._strategy.drive(attempt, count, series, shrink=True)
        return wanted[-1] if wanted else None

    @property
    def _strategy(self) -> "_Strategy":
        source = "\n".join([*self.helpers, self.source])
        return _Strategy(source, self.function_name, frozenset(self.provided_names))

    def _trial(self, drawn: Any) -> Trial:
        names = self.subject.parameters
        return self.subject.trial(dict(zip(names, drawn if names[1:] else [drawn], strict=False)))

    def _seen(self, name: str) -> list[Any]:
        own = [each[name] for each in self.subject.examples]
        return own + self.subject.more_values.get(name, [])

    def _values(self, name: str) -> list[Any]:
        """Return a parameter's examples. One that is sought among items is like those items too."""
        seen = self._seen(name)
        if not (link := self._links.get(name)):
            return seen
        values = seen + [v for each in self._seen(link[0]) for v in _column(each, link[1])]
        return [*values, max(values) + 1] if all(map(is_number, values)) else values

    @cached_property
    def _links(self) -> dict[str, tuple[str, int | None]]:
        """For each single value that is sought among items, the parameter and the place in them."""
        links, subject = {}, self.subject
        for name in subject.parameters:
            seen = self._seen(name)
            for other in (
                subject.parameters if {*map(type, seen)} in ({int}, {float}, {str}) else ()
            ):
                lists = [each for each in self._seen(other) if isinstance(each, _SEARCHED)]
                if other == name or not lists or len(lists) < len(self._seen(other)):
                    continue
                is_compared = subject.clues.compares(name, other)
                for place in (None, 0, 1, 2, 3):
                    values = [value for each in lists for value in _column(each, place)]
                    is_alike = {*map(_sort_of, values)} == {*map(_sort_of, seen)}
                    is_shared = any(each in values for each in seen)
                    is_sought = is_compared or (is_shared and isinstance(seen[0], str))
                    if is_alike and is_sought and (is_shared or name not in links):
                        links[name] = other, place
        return links

    def _leeway(self, name: str) -> Leeway:
        clues = self.subject.clues
        least = 1 if self.has("positive", name) else 0 if self.has("not_negative", name) else -1
        return Leeway(
            least=least,
            is_small=bool(self.has("small", name)),
            constants=clues.constants(name),
            divisors=clues.divisors(name),
            has_any_case=clues.calls("lower", "upper", "casefold", "isupper", "islower"),
            is_record=clues.takes_apart(name)
            or bool(self.subject.lines and isinstance(self._seen(name)[0], tuple)),
            longest=clues.longest(name),
            is_roomy=all(map(is_number, self._seen(name))) and not self.has("modest", name),
            is_rounded=clues.calls("round"),
        )

    def _sizes(self, name: str) -> tuple[int, int]:
        shape = self.shapes[name]
        assert isinstance(shape, Collection)
        least = 2 if self.has("several", name) else len(self.has("filled", name))
        sizes = [len(shape.items(each[name])) for each in self.subject.examples]
        most = greatest_size(sizes, self._leeway(name))
        return least, min(most, max(*sizes, 4)) if shape.width else most

    def _lines(self, name: str) -> Iterator[str]:
        shape, own = self.shapes[name], variable(name)
        if isinstance(shape, Collection) and not self.has("among", name):
            yield from self._collection_lines(name, shape)
        else:
            yield from _drawing(own, self._single(name, shape))

    def _single(self, name: str, shape: ValueShape) -> str:
        for fact in self.has("among", name):
            return self._an_item(name, fact.other, None)
        if limits := [
            f"len({self.items_source(f.other)})" for f in self.has("within_length", name)
        ]:
            most = limits[0] if len(limits) == 1 else f"min({', '.join(limits)})"
            least = self._leeway(name).least
            return f"st.integers({f'min(1, {most})' if least > 0 else 0}, {most})"
        return self._or_an_item(name, shape.code)

    def _or_an_item(self, name: str, code: str) -> str:
        link = self._links.get(name)
        if not link or not isinstance(self.shapes[link[0]], Collection):
            return code
        if link[1] is not None and isinstance(self._seen(name)[0], str):
            code = self._field(link[0], link[1]) or code
        return f"{self._an_item(name, *link)} | {code}"

    def _an_item(self, name: str, other: str, place: int | None) -> str:
        spare = "" if not self.may_be_empty(other) else f" or [{self._seen(name)[0]!r}]"
        return f"st.sampled_from({self.items_source(other, place)}{spare})"

    def _field(self, name: str, place: int) -> str:
        shape = self.shapes[name]
        return shape.fields[place].code if isinstance(shape, Collection) and shape.fields else ""

    def items_source(self, name: str, place: int | None = -1) -> str:
        """Return the source for a drawn collection's items, or for one place in each."""
        own, first = variable(name), self._seen(name)[0]
        if self.is_of_words(name):
            return f"{own}.split()"
        if place is not None and place >= 0:
            return f"[item[{place}] for item in {own}]"
        return f"sorted({own})" if place is None and isinstance(first, set | dict) else own

    def _collection_lines(self, name: str, shape: Collection) -> Iterator[str]:
        own, item = variable(name), shape.code
        size = size_arguments(*self._sizes(name))
        if shape.width:
            yield f"width = draw({shape.width})"
            size = size_arguments("width", "width") if self.has("square", name) else size
        for fact in self.has("same_length", name):
            size = size_arguments(*[f"len({self.items_source(fact.other)})"] * 2)
        if self.subject.lines and self.subject.lines.last is not None:
            item = f"st.one_of({item}).filter(lambda line: line != {self.subject.lines.last!r})"
        if len(item) > _LONG_ITEM:
            yield f"{own}_item = {item}"
            item = f"{own}_item"
        # There may be too few values to fill a length that is already set.
        uniqueness = "" if self.has("same_length", name) else self._uniqueness(name)
        code = shape.sized(size, uniqueness, self._order(name), item)
        yield from _drawing(own, self._or_an_item(name, code))
        for fact in () if uniqueness else self.has("distinct", name):
            keys = self.items_source(name, fact.column)
            yield f"assume(len(set(map(repr, {keys}))) == len({own}))"
        if self._is_varied(name):
            yield f"assume(len(set(map(repr, {own}))) > 1)"

    def _uniqueness(self, name: str) -> str:
        facts = self.has("distinct", name)
        keys = [f"lambda item: item[{fact.column}]" for fact in facts if fact.column is not None]
        if keys:
            return f"unique_by={keys[0]}" if len(keys) == 1 else f"unique_by=({', '.join(keys)})"
        inner = [part for each in self._seen(name) for part in [*parts_in(each)][1:]]
        is_hashable = not any(isinstance(part, list | dict | set | Made) for part in inner)
        return "" if not facts else "unique=True" if is_hashable else "unique_by=repr"

    def _order(self, name: str) -> str:
        for fact in self.has("sorted", name) + self.has("descending", name):
            options = "" if fact.column is None else f", key=lambda item: item[{fact.column}]"
            options += ", reverse=True" * (fact.kind == "descending")
            return f".map(lambda xs: sorted(xs{options}))" if options else ".map(sorted)"
        return ""


class _Strategy(NamedTuple):
    source: str
    name: str
    provided: frozenset[str]

    def drive(
        self, use: Callable[[Any], None], count: int, series: int, shrink: bool = False
    ) -> None:
        """Give `use` what Hypothesis draws, exactly as it would in a checker."""
        profile = settings.get_current_profile_name()
        make_steady(str(cache_folder()))
        settings.load_profile(profile)
        scope: dict[str, Any] = {name: Made(name) for name in self.provided}
        scope |= {"st": st, "assume": assume, "monthrange": monthrange}
        exec(self.source, scope)
        test = given(inputs=scope[self.name]())(lambda inputs: None)
        test = seed(series)(settings(max_examples=count)(test))
        with suppress(Unsatisfiable, InvalidArgument):  # the facts leave nothing to draw
            drive(test, [], lambda drawn: use(drawn["inputs"]), shrink)


@lru_cache(64)  # drawing takes far longer than running the reference
def _drawn(strategy: _Strategy, count: int, series: int) -> list[Any]:
    found: list[Any] = []
    strategy.drive(found.append, count, series)
    return found


def variable(parameter: str) -> str:
    """Return a parameter's name in the property's source, where it must hide nothing."""
    return f"{parameter}_" if parameter in _TAKEN else parameter


def _drawing(name: str, strategy: str) -> list[str]:
    line = f"{name} = draw({strategy})"
    return [line] if len(line) <= _LONG_LINE else [f"{name} = draw(", f"    {strategy}", ")"]


def _column(collection: Any, place: int | None) -> list[Any]:
    items = sorted(collection, key=repr) if isinstance(collection, set) else list(collection)
    if place is None:
        return items
    return [item[place] for item in items if isinstance(item, list | tuple) and len(item) > place]


def _sort_of(value: Any) -> object:
    return ("text", value.isdigit()) if isinstance(value, str) else is_number(value) or type(value)
