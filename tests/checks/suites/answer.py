"""A right answer for crossing.py."""

import io
import logging
import os
import random
import sys
import warnings
from collections import Counter, namedtuple
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import total_ordering

LIMIT = 3
calls = []
Point = namedtuple("Point", "x y")
Level = IntEnum("Level", "LOW HIGH")


class Colour(Enum):
    RED = "r"
    BLUE = "b"


class Overdrawn(ValueError):
    def __init__(self, short):
        super().__init__(f"{short} short")
        self.short = short


@total_ordering
class Money:
    """An amount in cents."""

    currency = "EUR"

    def __init__(self, cents):
        self.cents = cents

    @classmethod
    def zero(cls):
        return cls(0)

    @property
    def euros(self):
        return self.cents / 100

    def spend(self, other):
        if other > self:
            raise Overdrawn(other.cents - self.cents)
        self.cents -= other.cents

    def __eq__(self, other):
        return self.cents == other.cents

    def __hash__(self):
        return hash(self.cents)

    def __lt__(self, other):
        return self.cents < other.cents

    def __add__(self, other):
        return Money(self.cents + other.cents)

    def __rmul__(self, times):
        return Money(self.cents * times)

    def __repr__(self):
        return f"Money({self.cents})"

    def __str__(self):
        return f"{self.euros:.2f}"


class Shelf(list):
    is_open = False

    def __enter__(self):
        self.is_open = True
        return self

    def __exit__(self, kind, error, trace):
        self.is_open = False
        return kind is not None and issubclass(kind, KeyError)


@dataclass
class Node:
    value: int
    rest: "Node | None" = None


class Diary:
    def __init__(self, entries, out):
        self.entries, self.out = entries, out

    def add(self, entry):
        self.entries.append(entry)
        print(len(self.entries), file=self.out)


class Squares(Mapping):
    def __getitem__(self, key):
        return key * key

    def __iter__(self):
        return iter([2, 3])

    def __len__(self):
        return 2


class Loud(io.BufferedReader):
    def __init__(self):
        super().__init__()

    def readline(self):
        return super().readline().upper()


def scale(value: int, by=2, *, offset=0) -> float:
    return value * by + offset


def ask(client):
    client.retries = 2
    with client.connect("db") as connection:
        return connection.fetch(limit=1), list(connection.rows)


def pairs(mapping):
    return mapping.items()


def complain():
    logging.getLogger("shop").warning("%d left", 1)
    warnings.warn("old", DeprecationWarning, stacklevel=1)


def depth(number):
    return number and 1 + depth(number - 1)


def arguments():
    return sys.argv[1:]


def same(value):
    calls.append(value)
    return value


def chain():
    return Node(1, Node(2))


def naturals():
    number = 0
    while True:
        number += 1
        calls.append(number)
        yield number


def apply(function, *args, **kwargs):
    return function(*args, **kwargs)


def adder(amount):
    return lambda number: number + amount


def use(resource):
    with resource as opened:
        opened.uses += 1
        return opened.read(), opened.name


def sort_rows(rows, extra):
    rows.sort()
    extra["rows"].append(len(rows))
    return rows


def tally(items):
    return Counter(items)


def greet():
    print("Hello,", input("Name? "))
    print("done", file=sys.stderr)


def shout(path):
    louder = path.with_suffix(".out")
    louder.write_text(path.read_text().upper())
    return louder


def roll():
    return random.randint(1, 6), os.environ.get("DICE")


def first_line(name):
    with open(name) as file:
        return file.readline()


def fail(text):
    raise ValueError(text, 2)
