"""Facts that held in every example. Each stays true of new inputs, unless it is let go."""

from calendar import monthrange
from collections.abc import Iterator, Sized
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

from grader.authoring.inputs.leaves import ValueShape
from grader.authoring.inputs.literals import is_number, parts_in
from grader.authoring.inputs.shapes import Collection, is_sorted
from grader.authoring.inputs.subjects import Arguments

FactKind = (
    Literal["small", "modest", "several", "filled", "square", "sorted", "descending", "distinct"]
    | Literal["positive", "not_negative", "same_length", "within_length", "among", "at_most"]
    | Literal["date"]
)

COMMON_YEAR = 2001  # for a date that has no year

_WORDS: dict[FactKind, str] = {
    "same_length": "is as long as `{other}`",
    "square": "is square",
    "sorted": "is sorted{column}",
    "descending": "is in descending order{column}",
    "distinct": "has no repeats{column}",
    "not_negative": "has no negative number",
    "within_length": "is at most the length of `{other}`",
    "among": "is in `{other}`",
    "at_most": "is at most `{other}`",
    "date": "makes a real date with `month`",
    "filled": "is not empty",
}


@dataclass(frozen=True)
class Fact:
    """Something that is true of one parameter, perhaps in relation to another."""

    kind: FactKind
    name: str
    other: str = ""
    column: int | None = None  # the place in each item that it is about
    most: float = 0  # for `small` and `modest`: the greatest size or number

    def __str__(self) -> str:
        """Say it in words, or return nothing if the parameter's range shows it well enough."""
        column = "" if self.column is None else f" in place [{self.column}] of its items"
        return _WORDS.get(self.kind, "").format(other=self.other, column=column)

    def holds(self, arguments: Arguments, shapes: dict[str, ValueShape]) -> bool:
        value, items = arguments[self.name], items_of(self.name, arguments, shapes)
        others = items_of(self.other, arguments, shapes) if self.other else []
        keys = items if self.column is None else [item[self.column] for item in items]
        match self.kind:
            case "small" | "modest":
                return bool((abs(value) if is_number(value) else len(items)) <= self.most)
            case "filled" | "several":
                return len(items) > (self.kind == "several")
            case "same_length":
                return len(items) == len(others)
            case "square":
                return all(len(row) == len(items) for row in items)
            case "sorted" | "descending":
                return is_sorted(keys if self.kind == "sorted" else keys[::-1])
            case "distinct":
                return len({*map(repr, keys)}) == len(keys)
            case "positive":
                return all(part > 0 for part in parts_in(value) if is_number(part))
            case "not_negative":
                return all(part >= 0 for part in parts_in(value) if is_number(part))
            case "within_length":
                return bool(0 <= value <= len(others))
            case "date":
                year, month = arguments.get("year", COMMON_YEAR), arguments["month"]
                return bool(1 <= month <= 12 and 1 <= value <= monthrange(year, month)[1])
            case "among":
                is_dict = isinstance(arguments[self.other], dict)
                return value in ([*arguments[self.other]] if is_dict else others)
        return bool(value <= arguments[self.other])


def items_of(name: str, arguments: Arguments, shapes: dict[str, ValueShape]) -> list[Any]:
    """Return the items of an argument, or none if it is no collection."""
    shape = shapes[name]
    return shape.items(arguments[name]) if isinstance(shape, Collection) else []


def facts_in(examples: list[Arguments], shapes: dict[str, ValueShape]) -> list[Fact]:
    """Return the facts that hold in every example, in the order in which they may be let go."""
    facts = [fact for name in shapes for fact in _of_one(name, examples, shapes)]
    facts += [fact for pair in permutations(shapes, 2) for fact in _of_two(*pair, examples, shapes)]
    dates = [[each.get("day"), each.get("month"), each.get("year", 1)] for each in examples]
    if all(type(part) is int for date in dates for part in date):
        facts.append(Fact("date", "day"))
    held = [fact for fact in facts if all(fact.holds(each, shapes) for each in examples)]
    # Items can't be drawn in two orders at once.
    orders = {f.name: f for f in reversed(held) if f.kind in ("sorted", "descending")}
    return [f for f in held if f.kind not in ("sorted", "descending") or orders[f.name] is f]


def _of_one(name: str, examples: list[Arguments], shapes: dict[str, ValueShape]) -> Iterator[Fact]:
    shape, values = shapes[name], [each[name] for each in examples]
    lists = [items_of(name, each, shapes) for each in examples]
    if all(map(is_number, values)):
        yield from (Fact(kind, name, most=max(map(abs, values))) for kind in ("small", "modest"))
    if isinstance(shape, Collection):
        yield Fact("small", name, most=max(map(len, lists)))
        yield from (Fact("several", name), Fact("filled", name))
        yield from [Fact("square", name)] if shape.width else []
    if isinstance(shape, Collection) and shape.has_order:
        columns = [None, *range(len(shape.fields))]
        steps = sum(max(len({*map(repr, each)}) - 1, 0) for each in lists)
        for column in columns if steps > 1 else ():
            if column is None or all(len({repr(i[column]) for i in e}) > 1 for e in lists if e[1:]):
                yield from (Fact(kind, name, column=column) for kind in ("sorted", "descending"))
        parts = [part for each in lists for item in each for part in parts_in(item)]
        if not any(isinstance(part, bool) for part in parts) or shape.fields:
            yield from (Fact("distinct", name, column=column) for column in columns)
    if any(map(is_number, parts_in(values))) or (isinstance(shape, Collection) and not any(lists)):
        yield from (Fact("positive", name), Fact("not_negative", name))


def _have_len(example: Arguments, name: str) -> bool:
    """Return false for a provided structure, which a strategy can't measure."""
    return isinstance(example[name], Sized)


def _of_two(
    name: str, other: str, examples: list[Arguments], shapes: dict[str, ValueShape]
) -> Iterator[Fact]:
    is_whole = all(type(each[name]) is int for each in examples)
    is_later = [*shapes].index(name) > [*shapes].index(other)
    if isinstance(shapes[other], Collection) and _have_len(examples[0], other):
        if is_whole:
            yield Fact("within_length", name, other)
        elif isinstance(shapes[name], Collection) and is_later and _have_len(examples[0], name):
            yield Fact("same_length", name, other)
        if all(is_number(each[name]) or isinstance(each[name], str) for each in examples):
            yield Fact("among", name, other)
    elif all(is_number(each[name]) and is_number(each[other]) for each in examples):
        are_ever_unequal = any(each[name] != each[other] for each in examples)
        yield from [Fact("at_most", name, other)] if are_ever_unequal else []
