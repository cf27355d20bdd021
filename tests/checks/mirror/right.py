"""An answer that passes every test in everyday.py."""

import asyncio
import copy
import dataclasses
import types
from collections import ChainMap, Counter, OrderedDict, UserDict, defaultdict, deque

from provided import City, Colour, Edge, Graph, Node, Shape, Side, Tree


def grid(n):
    return [[0] * n for _ in range(n)]


def duplicate(value):
    return copy.deepcopy(value)


def collect(item, into=None):
    into = [] if into is None else into
    into.append(item)
    return into


def same(value):
    return value


def are_one(first, second):
    return first is second


def ring():
    ring = [1, {}]
    ring[1]["back"] = ring
    return ring


def sort_rows(rows):
    rows.sort()


def apply(function, *args):
    return function(*args)


class Cart:
    def __init__(self, items=()):
        self.items, self.stock = list(items), {}

    def contents(self):
        return self.items[:]

    def add(self, item):
        self.items.append(item)
        self.stock[str(item)] = 1

    def names(self):
        return self.stock.keys()

    def count(self):
        return len(self.items)


class Recorder:
    def __init__(self, log):
        self.log = log

    def note(self, item):
        self.log.append(item)


def counts(text):
    found = defaultdict(int)
    for letter in text:
        found[letter] += 1
    return found


def nested():
    return defaultdict(lambda: defaultdict(list))


def containers():
    return Counter("aab"), OrderedDict(a=1, b=2), deque([1, 2], 2), bytearray(b"ab"), {1}


def turn(counter, ordered, queue, data, members):
    counter.update("b")
    ordered.move_to_end("a")
    queue.append(3)
    data[0] = 122
    members.add(2)


def mappings():
    return types.MappingProxyType({"a": 1}), ChainMap({}, {"a": 1}), UserDict(a=1)


def with_default():
    class Prices(dict):
        currency = "EUR"

        def __missing__(self, key):
            return 0

        def total(self):
            return sum(self.values())

    return Prices(tea=2)


def find(items, wanted):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if items[middle] < wanted else (low, middle)
    return low


def factorial(n):
    return n * factorial(n - 1) if n else 1


def counter():
    calls = []
    return lambda: calls.append(1) or len(calls)


def running_total():
    total = 0
    while True:
        total += yield total


async def slowly(name, seconds, log):
    await asyncio.sleep(seconds)
    log.append(name)
    return name


async def fetch_all(fetch, keys):
    return await asyncio.gather(*map(fetch, keys))


async def countdown(n):
    for each in range(n, 0, -1):
        yield each


def reverse(node):
    done = None
    while isinstance(node, Node):
        node.rest, done, node = done, node, node.rest
    return done


def doubled(node):
    match node:
        case Node(value, rest):
            return dataclasses.replace(node, value=2 * value, rest=doubled(rest))


def flip(tree):
    if tree:
        tree.left, tree.right = flip(tree.right), flip(tree.left)
    return tree


def connect(names):
    cities = [City(name, frozenset([City("capital")])) for name in names]
    return Graph({city: {each for each in cities if each != city} for city in cities})


def other(colour):
    return Colour.BLACK if colour is Colour.RED else Colour.RED, Side.LEFT | Side.RIGHT


def backwards(edge):
    return edge._replace(start=edge.end, end=edge.start) if type(edge) is Edge else None


def square(side):
    class Square(Shape):
        def area(self):
            return side * side

    return Square()


def leaf():
    class Leaf(Tree):
        def size(self):
            return 7

    return Leaf(1)


def guess(oracle):
    return next(n for n in range(100) if not oracle.is_above(n))


def smallest(cards):
    return min(cards)


def pay(till, amounts):
    for amount in amounts:
        till.add(amount)


def number():
    return 3


def first_row(array):
    return array[0].copy()


def shift(target, source):
    for index in range(len(target)):
        target[index] = source[index]


class Board:
    def __init__(self, n):
        import numpy as np

        self.cells = np.zeros(n * n, int).reshape(n, n)

    def row(self, index):
        return self.cells[index]

    def alive(self):
        return self.cells.sum()


def with_total(frame):
    return frame.assign(total=frame.sum(axis=1))
