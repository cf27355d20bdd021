"""Tolerance reaches every number, and texts that look alike show how they differ."""

from collections import deque
from decimal import Decimal
from fractions import Fraction

import pytest

from grader.values.compare import difference
from grader.values.show import highlight

PLACES = {
    "key": lambda x: {x: "a", "other": "b"},
    "member": lambda x: {x, "other"},
    "tuple in a key": lambda x: {("a", x): 1},
    "tuple in a set": lambda x: {("a", x), ("b", x)},
    "set in a set": lambda x: {frozenset({x, None}), frozenset()},
    "set in a key": lambda x: {frozenset({x}): [x]},
    "deque": lambda x: deque([x]),
}


@pytest.mark.parametrize("put", PLACES.values(), ids=PLACES)
def test_tolerance_reaches_a_number_anywhere(put):
    assert not difference(put(0.3), put(0.1 + 0.2))
    assert not difference(put(1e15), put(1e15 + 100))
    assert not difference(put(float("nan")), put(float("nan")))
    assert difference(put(0.3), put(0.300001))
    assert difference(put(10**12), put(10**12 + 1))
    for kind in (float, complex, Decimal, Fraction):
        assert not difference(put(Fraction("0.3")), put(kind("0.31")), 0.01)
        assert difference(put(Fraction("0.3")), put(kind("0.32")), 0.01)


@pytest.mark.parametrize("kind", [int, Decimal, Fraction])
def test_exact_numbers_are_not_rounded_to_floats(kind):
    assert difference(kind(10**20), kind(10**20 + 2), 1)
    assert not difference({kind(10**400)}, {kind(10**400 + 1)}, 1)
    assert difference(float("inf"), kind(10**400))


def test_each_key_needs_a_partner_of_its_own():
    assert "is missing" in str(difference({1.0: 0, 1.01: 0}, {1.005: 0, 5: 0}, 0.1))
    assert "is not expected" in str(difference({1.0: 0}, {0.99: 0, 1.01: 0}, 0.1))
    assert not difference({1.0: "a", 1.02: "b"}, {1.01: "b", 1.03: "a"}, 0.1)


def test_a_key_that_both_have_keeps_its_value():
    assert difference({1: 100, 2: 200}, {1: 200, 2: 100}, 1)
    assert difference({1: 100, 2: 200}, {0: 100, 1: 200}, 1)


def test_a_wrong_value_is_marked_under_a_near_key():
    expected, actual = {0.3: [2]}, {0.31: [3]}
    found = difference(expected, actual, 0.1)
    assert str(found) == "At [0.3][0]: expected 2, but got 3."
    _, marked = highlight(expected, actual, found.path, found.actual_path)
    assert (marked.before, marked.marked) == ("{0.31: [", "3")


@pytest.mark.parametrize(
    "expected, actual, named",
    [
        ("caf\xe9", "cafe\u0301", "U+0065 LATIN SMALL LETTER E + U+0301 COMBINING ACUTE ACCENT"),
        ("\ud55c", "\u1112\u1161\u11ab", "U+1112 HANGUL CHOSEONG HIEUH"),
        ("a b", "a\xa0b", "U+00A0 NO-BREAK SPACE"),
        ("ab", "a\u200bb", "U+200B ZERO WIDTH SPACE"),
        ("ab", "ab ", "U+0020 SPACE"),
        ("a b", "a\tb", "U+0009 TAB"),
        ("a\n", "a\r\n", "U+000D CARRIAGE RETURN"),
        ("cat", "c\u0430t", "U+0430 CYRILLIC SMALL LETTER A"),
        ("it's", "it\u2019s", "U+2019 RIGHT SINGLE QUOTATION MARK"),
        ("1-2", "1\u20132", "U+2013 EN DASH"),
        ("2x3", "2\xd73", "U+00D7 MULTIPLICATION SIGN"),
        ("all", "alI", "U+0049 LATIN CAPITAL LETTER I"),
    ],
    ids=range(12),
)
def test_look_alikes_are_named_by_code_point(expected, actual, named):
    for put in (str, lambda text: "so " * 500 + text, *PLACES.values()):
        assert named in str(difference(put(expected), put(actual)))
    assert named in str(difference([expected, "z"], ["z", actual], any_order=True))


def test_texts_that_plainly_differ_need_no_code_points():
    assert str(difference("cat", "cut")) == "Expected 'cat', but got 'cut'."
    assert str(difference({"cat"}, {"cut"})) == "The item 'cat' is missing."
    assert str(difference({"\u732b"}, {"\u72ac"})) == "The item '\u732b' is missing."


def test_a_property_names_look_alikes(course):
    course.only()
    course.visible("properties.py", "def test_it(solution):\n assert solution.total([]) == ['cat']")
    [check] = course.grade("def total(xs): return ['c\\u0430t']").checks
    assert "U+0430 CYRILLIC SMALL LETTER A against U+0061" in check.detail.assertion


def test_a_suite_names_look_alikes(course):
    course.only()
    course.visible("test_it.py", "import total\ndef test_it(): assert total.total([]) == ['c%t']")
    [check] = course.grade("def total(xs): return ['\\u0441%t']").checks
    assert "== ['c%t']" in check.message
    assert "U+0441 CYRILLIC SMALL LETTER ES against U+0063" in check.message
