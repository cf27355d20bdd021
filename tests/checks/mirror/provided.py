"""The provided classes of everyday.py."""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum, Flag
from typing import NamedTuple


@dataclass
class Node:
    value: object
    rest: "Node | None" = None


class Tree:
    __slots__ = ("left", "parent", "right", "value")

    def __init__(self, value, left=None, right=None):
        self.value, self.left, self.right, self.parent = value, left, right, None
        for child in filter(None, (left, right)):
            child.parent = self

    def size(self):
        return 1 + sum(child.size() for child in (self.left, self.right) if child)


@dataclass(frozen=True)
class City:
    name: str
    tags: frozenset = frozenset()


@dataclass
class Graph:
    roads: dict = field(default_factory=dict)


class Colour(Enum):
    RED = 1
    BLACK = 2


class Side(Flag):
    LEFT = 1
    RIGHT = 2


class Edge(NamedTuple):
    start: object
    end: object


class Shape(ABC):
    @abstractmethod
    def area(self): ...


class Oracle:
    def __init__(self, secret):
        self._secret, self.guesses = secret, 0

    def is_above(self, guess):
        self.guesses += 1
        return self._secret > guess


class Card:
    comparisons = 0

    def __init__(self, rank):
        self.rank = rank

    def __lt__(self, other):
        Card.comparisons += 1
        return self.rank < other.rank


class Till:
    def __init__(self):
        self.lock, self.total = threading.Lock(), 0

    def add(self, amount):
        with self.lock:
            self.total += amount
