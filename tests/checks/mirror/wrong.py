"""An answer with the classic mistakes of sharing and identity. It is appended to right.py."""

import copy

from provided import Node


def grid(n):
    return [[0] * n] * n


def duplicate(value):
    return copy.copy(value)


def collect(item, into=[]):  # noqa: B006
    into.append(item)
    return into


def same(value):
    return copy.deepcopy(value)


def sort_rows(rows):
    rows[:] = sorted(map(list, rows))


class Cart:
    items, stock = [], {}

    def __init__(self, items=None):
        if items is not None:
            self.items = items

    def contents(self):
        return self.items

    def add(self, item):
        self.items = [*self.items, item]

    def names(self):
        return dict(self.stock).keys()

    def count(self):
        return len(self.items)


class Recorder:
    def __init__(self, log):
        self.log = list(log)

    def note(self, item):
        self.log.append(item)


def counts(text):
    return {letter: text.count(letter) for letter in text}


def find(items, wanted):
    return next(index for index in range(len(items)) if items[index] >= wanted)


def factorial(n):
    return __import__("math").factorial(n)


def counter(calls=[]):  # noqa: B006
    return lambda: calls.append(1) or len(calls)


async def slowly(name, seconds, log):
    __import__("time").sleep(seconds)
    log.append(name)
    return name


def reverse(node):
    done = None
    while node:
        done, node = Node(node.value, done), node.rest
    return done


def doubled(node):
    if node:
        node.value *= 2
        doubled(node.rest)
    return node


def flip(tree):
    tree.left, tree.right = tree.right, tree.left
    return tree


def smallest(cards):
    return sorted(cards[::-1] * 3)[0]


def number():
    return __import__("numpy").int64(3)


def first_row(array):
    return array[0]


def shift(target, source):
    target[:] = source.copy()


def with_total(frame):
    frame["total"] = frame.sum(axis=1)
    return frame
