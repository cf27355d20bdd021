"""YAML that multiplies or nests too far is refused, with its line and the limit."""

import pytest

from grader import ExerciseError, UsageError
from grader.course import load_exercise
from grader.exercise.yaml.writing import read_value

TOO_DEEP = "a value is nested more than 200 deep"
TOO_MANY = "with its aliases written out, this is over the limit of 5,000,000 values"
TOO_LONG = "with its aliases written out, this is over the limit of 50,000,000 characters"


def nested(depth):
    return "[" * depth + "]" * depth


def chain(first, link, length):
    """Anchors that each use the one before, which is `@` in `link`."""
    links = [f"&a{n + 1} " + link.replace("@", f"*a{n}") for n in range(length)]
    return f"[&a0 {first}, {', '.join(links)}]"


def expecting(course, value):
    course.only(f"- name: A\n  input: {{xs: []}}\n  expect:\n    {value}\n")
    return load_exercise(course.exercise).cases[0].entry.expect


REFUSED = {
    "aliases": (chain("[1, 1]", "[@, @]", 60), TOO_MANY),
    "merges": (chain("{k: 1}", "{<<: [@, @]}", 60), TOO_MANY),
    "a long text": (chain("x" * 100_000, "[@, @]", 10), TOO_LONG),
    "a long literal": (chain(f'!py "{[0] * 10_000}"', "[@, @]", 9), TOO_MANY),
    "a loop": ("&a [*a]", "this value holds itself"),
    "a loop of merges": ("&a {<<: *a}", "this value holds itself"),
    "deep lists": (nested(400), TOO_DEEP),
    "lists that would crash libyaml": (nested(200_000), TOO_DEEP),
    "deep mappings": ("{a: " * 400 + "}" * 400, TOO_DEEP),
    "deep blocks": ("- " * 200_000 + "1", TOO_DEEP),
    "deep keys": ("? " * 400 + "1", TOO_DEEP),
    "deep aliases": (chain("1", "[@]", 400), TOO_DEEP),
    "a deep literal": (f'!py "{nested(400)}"', "nested under 200 deep"),
    "a long sum": (f'!py "{"1+" * 50_000}1"', "!py takes a Python literal"),
    "a huge literal": (f'!py "{[0] * 400_000}"', "over the limit of 1,000,000 characters"),
    "a huge integer": ("9" * 4301, "over the limit of 4300 digits"),
    "a false bool": ("!!bool maybe", "not a valid !!bool"),
    "a false date": ("!!timestamp soon", "not a valid !!timestamp"),
    "a list as an integer": ("!!int [1]", "not a valid !!int"),
    "a list as a key": ("{[1, 2]: 3}", "a key can't be a list"),
    "a lone question mark": ("{?}", "a key is missing"),
    "a control character": ("é" * 99 + "\x07", "doesn't allow the character U+0007"),
}


@pytest.mark.parametrize("value, said", REFUSED.values(), ids=REFUSED)
def test_what_is_refused(course, value, said):
    with pytest.raises(ExerciseError) as caught:
        expecting(course, value)
    assert str(caught.value).startswith("exercises/total/cases.yaml, line 4: ")
    assert said in str(caught.value)


def test_the_limits_hold_for_settings_and_for_options(course):
    course.configure(f"hints: {nested(400)}")
    with pytest.raises(ExerciseError, match=rf"exercise\.yaml, line \d+: {TOO_DEEP}"):
        load_exercise(course.exercise)
    with pytest.raises(UsageError, match=TOO_MANY):
        read_value(REFUSED["aliases"][0], "--input")


def test_a_file_that_is_too_large(course):
    with pytest.raises(ExerciseError, match=r"cases\.yaml is over 8 MB"):
        expecting(course, "x" * (8 << 20))


def test_what_is_within_the_limits_loads(course):
    assert str(expecting(course, nested(200))) == nested(200)
    assert expecting(course, chain("{k: 1}", "{<<: @}", 600)) == [{"k": 1}] * 601
    assert expecting(course, f"[&row {[0] * 300}{', *row' * 299}]") == [[0] * 300] * 300
    assert expecting(course, "9" * 4300) == 10**4300 - 1
    assert expecting(course, "0x" + "f" * 5000) == 16**5000 - 1
    assert expecting(course, "1" * 200_000 + "x") == "1" * 200_000 + "x"


def test_a_merged_key_may_be_overridden(course):
    value = "[&a {x: 1, y: 2}, &b {<<: *a, y: 3}, {<<: *b, x: 4}]"
    assert expecting(course, value) == [{"x": 1, "y": 2}, {"x": 1, "y": 3}, {"x": 4, "y": 3}]
