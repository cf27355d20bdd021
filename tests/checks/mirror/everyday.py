"""Everyday tests of identity, sharing and types. test_mirror.py holds each to plain pytest."""

import asyncio
import io
import json
import unittest
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping
from unittest import mock

import provided
import pytest
import total
from provided import Card, City, Colour, Edge, Node, Oracle, Shape, Side, Till, Tree

LOG = []
RECORDER = total.Recorder(LOG)


def chain(values):
    node = None
    for value in reversed(values):
        node = Node(value, node)
    return node


def nodes(node):
    while node:
        yield node
        node = node.rest


def test_rows_are_separate():
    rows = total.grid(2)
    rows[0][0] = 1
    assert rows == [[1, 0], [0, 0]]


def test_a_deep_copy():
    original = {"a": [1]}
    total.duplicate(original)["a"].append(2)
    assert original == {"a": [1]}


def test_no_mutable_default():
    first = total.collect(1)
    assert total.collect(2) is not first and first == [1]


def test_a_result_is_part_of_an_argument():
    row, pair, text = [1], (1, [2]), "a long text" * 2
    assert total.same([row])[0] is row and total.same(pair) is pair and total.same(text) is text


def test_one_object_twice():
    row = []
    assert total.are_one(row, row) and not total.are_one(row, [])


def test_cycles():
    ring = total.ring()
    assert ring[1]["back"] is ring and total.same(ring) is ring


def test_sorting_keeps_the_rows():
    rows = [late := [2], early := [1]]
    total.sort_rows(rows)
    assert rows[0] is early and rows[1] is late


def test_no_leaked_list():
    cart = total.Cart()
    cart.contents().append(5)
    assert cart.count() == 0


def test_no_list_is_kept_from_the_caller():
    cart = total.Cart(items := [1])
    for number in range(300):
        total.grid(number % 3)
    items.append(2)
    assert cart.count() == 1


def test_the_same_id_much_later():
    cart = total.Cart()
    before = id(cart.items)
    for number in range(300):
        cart.add([number])
    assert id(cart.items) == before


def test_many_small_lists_that_an_object_keeps():
    cart = total.Cart()
    for number in range(1500):
        cart.count() if number % 3 else cart.items.append([number])
    cart.items[7].append("x")
    assert cart.contents()[7] == [21, "x"]


def test_a_view_of_a_dict_is_live():
    cart = total.Cart()
    names = cart.names()
    cart.add(1)
    assert names == {"1"}


def test_a_list_from_the_collection():
    LOG.append(0)
    RECORDER.note(1)
    assert LOG[-2:] == [0, 1]


def test_a_callback_sees_and_makes_changes():
    seen = []
    assert total.apply(lambda xs: xs.append(1) or total.collect(2, xs), seen) is seen == [1, 2]


def test_a_stream():
    stream = io.StringIO("a\nb\n")
    assert (total.apply(next, stream), stream.readline()) == ("a\n", "b\n")


def test_a_defaultdict():
    counts = total.counts("aab")
    assert counts["z"] == 0 and isinstance(counts, defaultdict) and counts.default_factory is int


def test_a_defaultdict_of_defaultdicts():
    index = total.nested()
    index["a"]["b"].append(1)
    assert total.apply(json.dumps, index) == '{"a": {"b": [1]}}'


def test_other_containers():
    total.turn(*(held := total.containers()))
    assert held == (Counter("aabb"), OrderedDict(b=2, a=1), deque([2, 3]), b"zb", {1, 2})
    assert (held[0]["z"], held[2].maxlen) == (0, 2)


def test_other_mappings():
    for mapping in total.mappings():
        assert mapping == {"a": 1} != {"a": 2} != mapping and {"a": 1} == mapping  # noqa: SIM300
        assert isinstance(mapping, Mapping) and "a" in mapping and mapping.keys() == {"a"}


def test_a_subclass_of_dict():
    prices = total.with_default()
    prices["bun"] = 1
    assert (prices["none"], prices.total(), prices.currency) == (0, 3, "EUR")
    assert json.dumps(prices) == '{"tea": 2, "bun": 1}'


def test_the_tests_own_subclass_of_list():
    class Counting(list):
        looks = 0

        def __getitem__(self, index):
            self.looks += 1
            return super().__getitem__(index)

    items = Counting(range(200))
    assert total.find(items, 150) == 150 and 0 < items.looks < 10


def test_recursion_through_a_spy():
    with mock.patch("total.factorial", wraps=total.factorial) as spy:
        total.factorial(150)
    assert spy.call_count == 151


def test_recursion_too_deep_for_python():
    with mock.patch("total.factorial", wraps=total.factorial), pytest.raises(RecursionError):
        total.factorial(3000)


def test_closures():
    first, second = total.counter(), total.counter()
    assert (first(), first(), second()) == (1, 2, 1)


def test_sending_to_a_generator():
    totals = total.running_total()
    assert (next(totals), totals.send(2), totals.send(3)) == (0, 2, 5)


def test_coroutines_run_side_by_side():
    async def both():
        return await asyncio.gather(total.slowly("a", 0.4, log), total.slowly("b", 0.01, log))

    log = []
    assert asyncio.run(both()) == ["a", "b"] and log == ["b", "a"]


def test_a_coroutine_is_cancelled():
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(total.slowly("a", 0.5, []), 0.05))


class Awaiting(unittest.IsolatedAsyncioTestCase):
    async def test_the_tests_own_coroutines(self):
        async def fetch(key):
            await asyncio.sleep(0.01)
            return [key]

        self.assertEqual(await total.fetch_all(fetch, "ab"), [["a"], ["b"]])
        self.assertEqual(await total.fetch_all(mock.AsyncMock(return_value=1), "a"), [1])
        self.assertEqual([each async for each in total.countdown(2)], [2, 1])


def test_nodes_are_reused():
    before = list(nodes(chain([1, 2, 3])))
    after = list(nodes(total.reverse(before[0])))
    assert list(map(id, after)) == list(map(id, before[::-1]))


def test_new_nodes():
    original = chain([1, 2])
    result = total.doubled(original)
    assert (type(result), result, original) == (Node, chain([2, 4]), chain([1, 2]))


def test_a_class_from_the_students_module():
    assert total.Node is Node and isinstance(total.reverse(total.Node(1)), total.Node)


def test_a_patch_of_a_provided_class():
    with mock.patch.object(provided.Node, "__init__", side_effect=AssertionError):
        node = object.__new__(Node)
        node.value, node.rest = 1, None
        assert total.reverse(node).value == 1


def test_a_tree_with_parents():
    tree = total.flip(Tree(1, Tree(2, Tree(3)), Tree(4)))
    assert (tree.size(), tree.right.right.value, tree.right.right.parent.parent) == (4, 3, tree)


def test_a_graph_of_hashed_objects():
    a, b = (City(name, frozenset([City("capital")])) for name in "ab")
    assert total.connect("ab").roads == {a: {b}, b: {a}}


def test_enums_and_named_tuples():
    assert total.other(Colour.RED) == (Colour.BLACK, Side.LEFT | Side.RIGHT)
    edge = total.backwards(Edge(start := [1], 2))
    assert type(edge) is Edge and edge.end is start


def test_the_students_subclasses_of_provided_ones():
    square, leaf = total.square(2), total.leaf()
    assert isinstance(square, Shape) and issubclass(type(square), Shape) and square.area() == 4
    assert isinstance(leaf, Tree) and isinstance(leaf, total.Tree) and Tree(0, leaf).size() == 8


def test_an_object_with_a_secret():
    oracle = Oracle(5)
    assert (total.guess(oracle), oracle.guesses) == (5, 6)
    assert total.apply(lambda _: True, oracle) and total.duplicate(oracle).is_above(4)


def test_a_count_that_a_class_keeps():
    Card.comparisons = 0
    assert total.smallest([Card(n) for n in (3, 1, 2)]).rank == 1 and Card.comparisons == 2


def test_an_object_that_holds_a_lock():
    total.pay(till := Till(), [1, 2])
    assert till.total == 3


def test_an_int_is_not_numpys():
    assert isinstance(total.number(), int)


def test_numpys_scalars():
    import numpy as np

    assert total.same(np.float32(0.1)) == 0.1 and total.same([np.int8(1)])[0].dtype == np.int8


def test_a_result_is_no_view():
    import numpy as np

    array = np.zeros((2, 2))
    total.first_row(array)[0] = 1
    assert not array.any()


def test_overlapping_arguments():
    import numpy as np

    array = np.arange(6)
    total.shift(array[1:4], array[:3])
    assert array.tolist() == [0, 0, 0, 0, 4, 5]


def test_a_view_of_an_attribute():
    board = total.Board(400)
    corner = board.row(1)[:2]
    for _ in range(20):
        board.alive()
    corner[:] = 1
    assert board.alive() == 2 and board.cells[1, 1] == 1


def test_a_frame_is_left_alone():
    import pandas as pd

    frame = pd.DataFrame({"a": [1], "b": [2]})
    assert total.with_total(frame).total[0] == 3 and list(frame) == ["a", "b"]
