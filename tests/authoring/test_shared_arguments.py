"""`verify` warns of a property whose result depends on the solution changing its argument."""

import re

import pytest

HEAD = """
import copy
from hypothesis import assume, given, settings, strategies as st

def lists(test):
    return settings(max_examples=8)(given(xs=st.lists(st.integers(1, 9), min_size=1))(test))
"""
SAME = """
@lists
def test_same(solution, reference, xs):
    assert solution.total(xs) == reference.total(xs)
"""
DEPENDENT = """
@lists
def test_looks_again(solution, xs):
    assume(xs != [1])
    assert solution.total(xs=xs) == sum(xs)

@lists
def test_true_of_nothing(solution, xs):
    result = solution.copied(xs)
    assert all(x in result for x in xs)

@lists
def test_round_trip(solution, xs):
    assert list(solution.copied(xs)) == xs

def test_shallow_copy(solution):
    rows = [[1, 2]]
    assert solution.Adder().add(list(rows)[0]) == sum(rows[0])

def test_method(solution):
    xs = [1, 2]
    assert solution.Adder().add(xs) == sum(xs)
"""
INDEPENDENT = """
@lists
def test_copies(solution, reference, xs):
    assert solution.total(copy.deepcopy(xs)) == reference.total(xs)

@lists
def test_reference_first(solution, reference, xs):
    assert reference.total(xs) == solution.total(xs)

@lists
def test_left_alone(solution, xs):
    before = list(xs)
    solution.total(xs)
    assert xs == before

def test_literal_left_alone(solution):
    xs = [2, 1]
    solution.total(xs)
    assert xs == [2, 1]

def test_changing_is_the_task(solution):
    xs = [1, 0]
    solution.drop_zeros(xs)
    assert xs == [1]

@lists
def test_nothing_to_change_this_time(solution, xs):
    length = len(xs)
    solution.drop_zeros(xs)
    assert len(xs) == length
"""
REFERENCE = """
def total(xs):
    return sum(xs)

def copied(xs):
    return list(xs)

def drop_zeros(xs):
    xs[:] = filter(None, xs)

class Adder:
    def add(self, xs):
        return sum(xs)
"""


@pytest.fixture
def warnings(solution, verified):
    def run():
        solution("mutants.yaml", "skip: They are beside the point.")
        found = verified()
        assert (found.code, found.problems) == (0, [])
        return [warning for warning in found.warnings if "changes its argument" in warning]

    return run


def test_the_warning_has_the_place_and_the_remedy(course, warnings):
    course.hidden("properties.py", HEAD + SAME)
    assert warnings() == [
        "hidden_tests/total/properties.py, test_same: the result depends on whether the solution "
        "changes its argument. A right answer that empties it fails, and a wrong one may pass. "
        "Pass a copy, such as `copy.deepcopy(xs)`, or set `keep_arguments: true` in exercise.yaml."
    ]
    course.configure("keep_arguments: true")
    assert warnings() == []


def test_only_dependent_properties_are_named(course, solution, warnings):
    solution("reference.py", REFERENCE)
    course.configure("classes: Adder")
    course.hidden("properties.py", HEAD + DEPENDENT + INDEPENDENT)
    said = "\n".join(warnings())
    assert re.findall(r"test_\w+", said) == re.findall(r"test_\w+", DEPENDENT)
    assert "keep_arguments" not in said  # it would fail drop_zeros


def test_a_case_can_show_that_changing_is_the_task(course, solution, warnings):
    solution("reference.py", "def total(xs):\n    xs[:] = filter(None, xs)\n    return sum(xs)")
    course.only("- {name: A zero, input: {xs: [0, 1]}, expect: 1}")
    course.hidden("properties.py", HEAD + SAME)
    assert warnings() == []
