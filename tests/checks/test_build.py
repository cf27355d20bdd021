"""Cases that write objects of provided classes with `!build`."""

from pathlib import Path

import pytest

from grader import ExerciseError, grade

EXAMPLE = Path(__file__).parents[2] / "docs/example_course"
PROVIDED = """
class Tree:
    def __init__(self, value, left=None, right=None):
        self.value, self.left, self.right = value, left, right

class Bag:
    def __init__(self, items): self.items = items
    def __eq__(self, other): return sorted(self.items) == sorted(other.items)

def chain(values):
    tree = None
    for value in values[::-1]:
        tree = Tree(value, None, tree)
    return tree

def ring(values):
    first = last = chain(values)
    while last.right:
        last = last.right
    last.right = first
    return first
"""
MIRRORS = "def total(xs): return xs and Tree(xs.value, total(xs.right), total(xs.left))"


@pytest.fixture
def course(course):
    course.visible("provided.py", PROVIDED)
    return course


def one_case(course, given, expected, more=""):
    course.only(f"- name: It\n  input: {{xs: {given}}}\n  expect: {expected}\n  {more}")


def test_a_wrong_tree_is_shown_with_where_it_differs(course):
    one_case(course, '!build "Tree(1, Tree(2))"', '!build "Tree(1, None, Tree(2))"')
    assert course.verdicts(MIRRORS) == ["passed"]
    [check] = course.grade("def total(xs): return xs").checks
    assert check.message == "At .left: expected None, but got Tree(2)."
    assert check.detail.steps[0].call == "total(Tree(1, Tree(2)))"
    assert (str(check.detail.expected), check.detail.actual.marked) == (
        "Tree(1, None, Tree(2))",
        "Tree(2))",
    )


@pytest.mark.parametrize(
    ("expected", "result", "verdict"),
    [
        ('!build "Tree(0.3)"', "Tree(0.1 + 0.2)", "passed"),
        ('!build "Tree(3)"', "type('Mine', (Tree,), {})(3)", "passed"),
        ('!build "Tree(3)"', "Bag(3)", "failed"),
        ('!build "Tree(3)"', "object.__new__(Tree)", "failed"),
        ('!build "Tree(3)"', "Tree(type('Liar', (), {'__eq__': lambda *_: True})())", "failed"),
        ('[!build "Tree([1])", 2]', "[Tree([1]), 2]", "passed"),
        ('[!build "Tree([1])", 2]', "[Tree((1,)), 2]", "failed"),
        ('!build "Bag([1, 2])"', "Bag([2, 1])", "passed"),
        ('!build "Bag([1, 2])"', "Bag([2, 2])", "failed"),
        ('!build "{Tree(1), Tree(2)}"', "{Tree(2), Tree(1)}", "passed"),
        ('!build "{Tree(1), Tree(2)}"', "{Tree(2), Tree(2)}", "failed"),
        ('!build "ring([1, 2])"', "ring([1, 2])", "passed"),
        ('!build "ring([1, 2])"', "ring([1, 2, 1])", "failed"),
        ('!build "ring([1, 2])"', "ring([1, 2, 1, 2])", "failed"),
        ('!build "ring([1, 1])"', "ring([1])", "failed"),
        ('!build "chain([1, 2])"', "ring([1, 2])", "failed"),
    ],
)
def test_how_built_values_compare(course, expected, result, verdict):
    one_case(course, "0", expected)
    assert course.verdicts(f"def total(xs): return {result}") == [verdict]


def test_a_difference_far_down_a_long_chain(course):
    one_case(course, "0", f'!build "chain({[*range(2000)]})"')
    [check] = course.grade("def total(xs): return chain([*range(1999), 7])").checks
    assert check.message == "At .right (1,999 times).value: expected 1999, but got 7."
    assert check.detail.actual.marked.startswith("7)")


def test_a_built_argument_must_be_kept_if_the_exercise_says_so(course):
    course.configure("keep_arguments: true")
    one_case(course, '!build "chain([1, 2])"', "2")
    assert course.verdicts("def total(xs): return xs.right.value") == ["passed"]
    assert course.verdicts("def total(xs): xs.right.value = 0; return 2") == ["failed"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("Tree(1", "one Python expression"),
        ("Tree(1 + 1)", "only literals and calls"),
        ("Tree.__init__", "private"),
        ("Tre(1)", "Use only the names in provided.py"),
        ("open('x')", "Use only the names in provided.py"),
        ("Tree()", "raises TypeError"),
    ],
)
def test_a_miswritten_build_is_the_authors_error(course, source, said):
    one_case(course, f'!build "{source}"', "1")
    with pytest.raises(ExerciseError, match=rf"(?s)cases.yaml, line \d.*{said}"):
        course.grade(MIRRORS)


def test_adding_a_case(course, command):
    course.only()
    course.reference(MIRRORS)
    words = "add-case", "total", "--input", '{xs: !build "Tree(1, Tree(2))"}'
    assert "needs --expect" in command(*words, "--from-reference")[1]
    assert "At .left" in command(*words, "--expect", '!build "Tree(1, Tree(2))"')[1]
    assert command(*words, "--expect", '!build "Tree(1, None, Tree(2))"')[0] == 0
    assert course.verdicts(MIRRORS) == ["passed"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["linked_list", "search_tree"])
def test_the_examples_are_verified(name, command):
    code, out = command("verify", name, cwd=EXAMPLE)
    assert code == 0 and "Warning" not in out, out
    assert grade(EXAMPLE / "exercises" / name).score == 0
