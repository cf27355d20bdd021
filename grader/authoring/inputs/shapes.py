"""A strategy for values of the same shape as those in the examples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from grader.authoring.inputs import leaves
from grader.authoring.inputs.leaves import Leeway, ValueShape, one_of
from grader.authoring.inputs.literals import Made, is_number, parts_in

_USUAL_SIZE, _GREATEST_SIZE, _INNER_SIZE = 8, 20, 4

LIST_OR_TUPLE = """\
def list_or_tuple(items):
    return st.sampled_from([items, tuple(items)])
"""
_CHAIN = """\
def chain_of(values):
    return {0}(values[0], chain_of(values[1:])) if values else None
"""
_SEARCH_TREE = """\
def search_tree_of(values):
    if not values:
        return None
    left = search_tree_of([value for value in values if value < values[0]])
    right = search_tree_of([value for value in values if value > values[0]])
    return {0}(values[0], left, right)
"""


@dataclass(frozen=True, kw_only=True)
class Collection(ValueShape):
    """A shape whose size and order can vary. Its `code` and `words` are those of one item."""

    noun: str = "a list"
    ending: str = ""  # the source that turns a list of items into the value
    helper: str = ""  # a function that the ending needs
    items: Callable[[Any], list[Any]] = list  # undoes the ending
    has_order: bool = True  # it is worth asking whether its items are sorted, or distinct
    uniqueness: str = ""  # that it always has
    alphabets: list[str] = field(default_factory=list)  # if it is a text
    fields: tuple[ValueShape, ...] = ()  # if its items are records
    width: str = ""  # a strategy for `width`, if its items are rows that share one

    def sized(self, size: str, options: str = "", order: str = "", item: str = "") -> str:
        """Return the whole strategy's source, given the arguments for `st.lists`."""
        if self.alphabets:
            return " | ".join(f"st.text({each!r}, {size})" for each in self.alphabets)
        arguments = filter(None, [item or self.code, size, options or self.uniqueness])
        return f"st.lists({', '.join(arguments)}){order}{self.ending}"


def greatest_size(sizes: list[int], leeway: Leeway) -> int:
    """Return how many items a parameter may have."""
    if leeway.is_small:
        return max([*sizes, 1])
    return max(_USUAL_SIZE, min(max(sizes), _GREATEST_SIZE), min(leeway.longest + 2, 100))


def shape_of(
    seen: list[Any], leeway: Leeway, is_item: bool = False, labels: bool = False
) -> ValueShape:
    """Return the shape of a parameter or a place in it. What is not understood is not varied."""
    kinds = {float if is_number(each) else type(each) for each in seen}
    if Made in kinds and kinds <= {Made, type(None)}:
        return _objects(seen, leeway)
    if kinds == {bool}:
        return ValueShape("st.booleans()", "True or False")
    if kinds == {float}:
        return leaves.numbers(seen, leeway, is_item)
    if kinds == {str}:
        return leaves.fixed_form(seen, leeway, labels) or _text(seen, leeway, is_item)
    if kinds <= {list, tuple}:
        return _record(seen, leeway, is_item) or _sequence(seen, leeway)
    if kinds == {set}:
        item = _part([each for one in seen for each in sorted(one, key=repr)], leeway)
        return _collection(item, noun="a set", ending=".map(set)", uniqueness="unique=True")
    if kinds == {dict}:
        return _dict(seen, leeway)
    if len(kinds) == 1:
        return one_of(seen)
    families = sorted({_family(each) for each in seen})
    parts = [_part([each for each in seen if _family(each) == one], leeway) for one in families]
    return ValueShape(" | ".join(p.code for p in parts), " or ".join(p.words for p in parts))


def _family(value: Any) -> str:
    return "number" if is_number(value) else type(value).__name__


def _collection(item: ValueShape, has_order: bool = False, **fields: Any) -> Collection:
    return Collection(item.code, item.words, has_order=has_order, **fields)


def _part(seen: list[Any], leeway: Leeway, labels: bool = False) -> ValueShape:
    """Return the shape of a place inside a value. It keeps whatever held in the examples."""
    shape = shape_of(seen or [1], replace(leeway, is_record=False), True, labels)
    if not isinstance(shape, Collection):
        return shape
    lists = [shape.items(each) for each in seen]
    least, most = min(1, *map(len, lists)), min(max(_INNER_SIZE, *map(len, lists)), _USUAL_SIZE)
    if shape.width or shape.helper:
        return one_of(seen)
    is_telling = shape.has_order and sum(len(each[1:]) for each in lists) >= 6
    order = ".map(sorted)" if is_telling and all(map(is_sorted, lists)) else ""
    code = shape.sized(size_arguments(least, most), order=order)
    return ValueShape(code, f"{shape.noun} of {least} to {most} ({shape.words})")


def size_arguments(least: object, most: object) -> str:
    return f"min_size={least}, max_size={most}" if least else f"max_size={most}"


def is_sorted(items: list[Any]) -> bool:
    try:
        return all(first <= second for first, second in pairwise(items))
    except TypeError:
        return False


def _text(seen: list[str], leeway: Leeway, is_item: bool) -> ValueShape:
    if all(len(each) == 1 for each in seen) and (is_item or len(seen) > 1):
        alphabet = leaves.alphabets(seen, leeway)[-1]
        return ValueShape(
            f"st.sampled_from({alphabet!r})", f"one of {leaves.characters_in_words(alphabet)}"
        )
    words = [word for each in seen for word in each.split()]
    if any(" " in each for each in seen) and all(" ".join(each.split()) == each for each in seen):
        word = _word(words, leeway)
        return _collection(word, noun="a text", ending=".map(' '.join)", items=str.split)
    if is_item and all(seen):
        return _word(seen, leeway)
    alphabets = leaves.alphabets(seen, leeway)
    words_for_one = f"one of {leaves.characters_in_words(alphabets[-1])}"
    return _collection(ValueShape("", words_for_one), noun="a text", alphabets=alphabets)


def _word(seen: list[str], leeway: Leeway) -> ValueShape:
    """Return a strategy for the examples' words, and new ones of their letters."""
    known = one_of(list(dict.fromkeys(seen))[:12])
    if not (letters := [letter for word in seen for letter in word if letter.isalpha()]):
        return known
    is_capitalised = all(word.istitle() for word in seen)
    alphabet = "".join(letters).lower() if is_capitalised else "".join(letters)
    sought = [each for each in leeway.constants if isinstance(each, str) and each.isalpha()]
    alphabet = leaves.alphabets([alphabet], replace(leeway, constants=sought))[-1]
    new = f"st.text({alphabet!r}, min_size=1, max_size=6)" + ".map(str.title)" * is_capitalised
    cases = f" | {known.code}.map(str.swapcase)" * leeway.has_any_case
    return ValueShape(f"{known.code}{cases} | {new}", f"a word such as {seen[0]!r}")


def _fields(rows: list[Any], leeway: Leeway) -> tuple[ValueShape, ...]:
    """Return the shape of each column. A column's texts are labels if they are short or recur."""
    distinct_rows = list({repr(row): row for row in rows}.values())
    shapes = []
    for column in map(list, zip(*distinct_rows, strict=True)):
        texts = [each for each in column if isinstance(each, str)]
        are_labels = len(set(texts)) < len(texts) or all(len(t) < 2 or t.isdigit() for t in texts)
        is_positive = all(each > 0 for each in column if is_number(each))
        own = replace(leeway, least=1) if is_positive and len(rows) > 2 else leeway
        shapes.append(_part(column, own, labels=are_labels))
    return tuple(shapes)


def _record(seen: list[Any], leeway: Leeway, is_item: bool) -> ValueShape | None:
    """Return the shape of tuples or lists in which each place has a meaning of its own."""
    if len({len(each) for each in seen}) > 1 or len(seen[0]) < 2:
        return None
    families = {tuple(map(_family, each)) for each in seen}
    is_mixed = len(families) == 1 and len({*families.pop()} - {"NoneType"}) > 1
    is_tuple = isinstance(seen[0], tuple)
    if not (is_mixed or leeway.is_record or (is_item and is_tuple)):
        return None
    fields = _fields(seen, leeway)
    code = f"st.tuples({', '.join(each.code for each in fields)})"
    words = f"({'; '.join(each.words for each in fields)})"
    is_pair = len(fields) == 2 and all(is_number(part) for each in seen for part in each)
    if is_pair and len(seen) > 1 and all(first <= second for first, second in seen):
        sign = "<" if all(first < second for first, second in seen) else "<="
        code += f".filter(lambda pair: pair[0] {sign} pair[1])"
        words += f" with the first {sign} the second"
    return ValueShape(code if is_tuple else f"{code}.map(list)", words)


def _sequence(seen: list[Any], leeway: Leeway) -> ValueShape:
    items = [item for each in seen for item in each]
    kinds = {type(each) for each in seen}
    noun, ending = "a list", ""
    if kinds == {tuple}:
        noun, ending = "a tuple", ".map(tuple)"
    elif len(kinds) > 1:
        noun, ending = "a list or a tuple", ".flatmap(list_or_tuple)"
    are_rows = bool(items) and all(isinstance(item, list | tuple) for item in items)
    is_record = are_rows and _record(items, replace(leeway, is_record=False), True)
    if are_rows and not is_record and all(len({*map(len, each)}) < 2 for each in seen):
        return _grid(seen, leeway, noun, ending)
    fields = _fields(items, leeway) if is_record else ()
    return _collection(_part(items, leeway), True, noun=noun, ending=ending, fields=fields)


def _grid(seen: list[Any], leeway: Leeway, noun: str, ending: str) -> ValueShape:
    """Return the shape of rows that are all as long as each other."""
    rows = [row for each in seen for row in each]
    widths = {len(row) for row in rows}
    is_a_table = len(widths) == 1 and any(len(each) not in (0, *widths) for each in seen)
    if is_a_table and (record := _record(rows, replace(leeway, is_record=True), True)):
        return _collection(record, True, noun=noun, ending=ending, fields=_fields(rows, leeway))
    cell = _part([cell for row in rows for cell in row], leeway, labels=True)
    row = f"st.lists({cell.code}, min_size=width, max_size=width)"
    row += ".map(tuple)" * isinstance(rows[0], tuple)
    width = f"st.integers(1, {min(max(_INNER_SIZE, *widths), _USUAL_SIZE)})"
    words = f"a row as long as the others ({cell.words})"
    return _collection(ValueShape(row, words), noun=noun, ending=ending, width=width)


def _dict(seen: list[dict[Any, Any]], leeway: Leeway) -> ValueShape:
    keys, values = [k for each in seen for k in each], [v for each in seen for v in each.values()]
    has_one_form = bool(keys) and all(each.keys() == seen[0].keys() for each in seen)
    is_named = all(isinstance(key, str) for key in keys)
    is_mixed = len({*map(_family, values)}) > 1
    if has_one_form and is_named and (is_mixed or len({*map(repr, seen)}) > 1):
        fields = _fields([[each[key] for key in seen[0]] for each in seen], leeway)
        named = list(zip(seen[0], fields, strict=True))
        code = ", ".join(f"{key!r}: {shape.code}" for key, shape in named)
        words = "; ".join(f"{key!r}: {shape.words}" for key, shape in named)
        return ValueShape(f"st.fixed_dictionaries({{{code}}})", f"{{{words}}}")
    inner = [part for value in values for part in parts_in(value)]
    if (
        any(isinstance(value, list | set | dict | tuple) for value in values)
        and any(part in keys for part in inner if isinstance(part, str))
    ) or (inner and all(_are_keys(each) for each in seen)):
        return one_of(seen)  # a graph, whose rules its examples can't show
    key, value = _part(keys, leeway), _part(values, leeway)
    return _collection(
        ValueShape(f"st.tuples({key.code}, {value.code})", f"{key.words}: {value.words}"),
        noun="a dict",
        ending=".map(dict)",
        items=lambda each: list(each.items()),
        uniqueness="unique_by=lambda item: item[0]",
    )


def _are_keys(graph: dict[Any, Any]) -> bool:
    """Return whether a dict's values are lists of its own keys."""
    return all(
        isinstance(value, list | set | tuple) and all(each in [*graph] for each in value)
        for value in graph.values()
    )


def _objects(seen: list[Any], leeway: Leeway) -> ValueShape:
    """Return the shape of provided objects. None among them is an empty structure."""
    made = [each for each in seen if each is not None]
    name = made[0].name
    nodes = [part for part in parts_in(made) if isinstance(part, Made) and part.name == name]
    if any(each.name != name for each in made) or any(not n.args or n.kwargs for n in nodes):
        return one_of(seen)
    rows = [node.args or () for node in nodes]
    may_have_links = len(nodes) > len(made) or None in seen
    if may_have_links and (structure := _structure(name, seen, rows, leeway)):
        return structure
    if len(nodes) > len(made) or len({*map(len, rows)}) > 1:
        return one_of(seen)
    if all(len(row) == 1 and isinstance(row[0], list) for row in rows) and None not in seen:
        inner = _sequence([row[0] for row in rows], leeway)
        assert isinstance(inner, Collection)
        return replace(
            inner, noun=f"{name}(...)", ending=f".map({name})", items=lambda m: m.args[0]
        )
    fields = _fields(rows, leeway)
    code = f"st.builds({name}, {', '.join(each.code for each in fields)})"
    words = f"{name}({'; '.join(each.words for each in fields)})"
    return (
        ValueShape(f"st.none() | {code}", f"None or {words}")
        if None in seen
        else ValueShape(code, words)
    )


def _structure(name: str, seen: list[Any], rows: list[Any], leeway: Leeway) -> ValueShape | None:
    """Return the shape of a linked list or a tree, whose nodes have a value and then links."""
    links = [link for row in rows for link in row[1:]]
    width = max(map(len, rows)) - 1
    value = _part([row[0] for row in rows], leeway)
    if links and all(isinstance(link, list) for link in links) and width == 1:
        leaf = f"st.builds({name}, {value.code}, st.builds(list))"
        node = f"st.builds({name}, {value.code}, st.lists(trees, max_size=3))"
        code = f"st.recursive({leaf}, lambda trees: {node}, max_leaves=6)"
        return ValueShape(code, f"a tree of {name} ({value.words})")
    if not width or not all(link is None or isinstance(link, Made) for link in links):
        return None
    walks = [list(_in_order(each)) for each in seen]
    common: dict[str, Any] = {"items": lambda tree: list(_in_order(tree))}
    if width == 1:
        common |= {"ending": ".map(chain_of)", "helper": _CHAIN.format(name)}
        return _collection(value, True, noun=f"a chain of {name}", **common)
    if width == 2 and all(map(is_sorted, walks)):
        common |= {"ending": ".map(search_tree_of)", "helper": _SEARCH_TREE.format(name)}
        return _collection(value, noun="a search tree", uniqueness="unique=True", **common)
    node = f"st.builds({name}, {value.code}{', trees' * width})"
    code = f"st.recursive(st.none(), lambda trees: {node}, max_leaves=8)"
    code += "" if None in seen else ".filter(bool)"
    return ValueShape(code, f"a tree of {name} ({value.words})" + " or None" * (None in seen))


def _in_order(node: Any) -> Iterator[Any]:
    """Yield a binary tree's values from left to right, or a chain's from its start."""
    if node is not None:
        value, *links = node.args
        yield from _in_order(links[0]) if len(links) > 1 else ()
        yield value
        yield from _in_order(links[-1]) if links else ()
