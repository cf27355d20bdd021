"""A signature's hash is what version 1 computed. See version_1/README.md for hashes.json."""

import datetime
import json
from collections import Counter, OrderedDict, deque
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from pathlib import Path

from grader.values.hashes import value_hash

VALUES = {
    "scalars": [None, True, 0, -7, 10**5000, 2.0, 0.1 + 0.2, float("nan"), -float("inf"), 1j],
    "texts": ["", "it's", '"', "'\"\\\n", "caf\xe9", "\U0001f600\ud83d", b"\xff", bytearray(b"a")],
    "exact numbers": [Decimal("1.50"), Fraction(1, 3), Fraction(10**5000, 3)],
    "others": [datetime.date(2020, 1, 2), range(3), slice(1, [2])],
    "mappings": [{}, {"b": {"it's": [1.5]}, (1, 2): None}, Counter("aab"), OrderedDict(b=1, a=2)],
    "sets": [set(), {"b", "a", 3}, frozenset({frozenset({1, "x"}), (2,)})],
    "deques": [deque([1.0, {8, 1}, {"a": [2]}], 5), deque([10**5000]), deque()],
    "wide": {str(number): [number, number / 7] for number in range(5000)},
    "lists 200 deep": reduce(lambda inner, _: [inner], range(200), 1),
    "a trie 20 deep": reduce(lambda inner, letter: {letter: inner}, "abcdefghijklmnopqrst", {}),
    "sets 20 deep": reduce(lambda inner, _: frozenset({inner}), range(20), 1),
}


def test_hashes_are_those_of_version_1():
    stored = json.loads(Path(__file__).with_name("version_1").joinpath("hashes.json").read_bytes())
    assert {name: value_hash(value) for name, value in VALUES.items()} == stored
