"""However provided.py sets a name, the student's file has it, as after `from provided import *`."""

from textwrap import dedent

import pytest

# Each with an expression that uses its names.
PROVIDED = {
    "unpacking": ("LOW, HIGH = 0, 10", "LOW + HIGH"),
    "nested unpacking": ("[low, (_, *rest)] = 1, (2, 3, 4)", "low + sum(rest)"),
    "if": ("if True:\n    RATE = 2\nelse:\n    RATE = 3", "RATE"),
    "try": ("try:\n    from math import no\nexcept ImportError:\n    def no(): return 4", "no()"),
    "with": ("import io\nwith io.StringIO('ab') as f:\n    TEXT = f.read()", "len(TEXT)"),
    "for": ("for i in range(4):\n    LAST = last = i", "LAST + last + i"),
    "a loop that fills": ("A, B = [], []\nfor i in range(3):\n    A.append(i)", "len(A + B)"),
    "a loop that adds": ("SUM = 0\nfor _ in range(3):\n    SUM += 2", "SUM"),
    "private too": ("T = []\n_u = []\nfor i in 1, 2:\n    T += [i]\n    _u += [i]", "len(T)"),
    "match": ("match 5:\n    case int(five):\n        TEN = 2 * five", "five + TEN"),
    "identity": ("RED, BLUE = object(), object()\n_by = {RED: 1}", "int(RED is not BLUE)"),
}  # fmt: skip


def answer(expression, before=""):
    return (
        f"{dedent(before)}\nearly = {expression}\ndef total(xs):\n    return [early, {expression}]"
    )


def grade(course, provided, source, expected):
    course.visible("provided.py", provided)
    course.only(f"- {{name: Value, input: {{xs: []}}, expect: {expected}}}")
    report = course.grade(source)
    assert report.passed, report
    return report.notes


def in_plain_python(source):
    namespace = {"__name__": "total"}
    exec(source, namespace)
    return namespace["total"]([])


@pytest.mark.parametrize("is_pasted", [False, True])
@pytest.mark.parametrize("form", PROVIDED)
def test_the_names_are_provided_and_a_pasted_copy_changes_nothing(course, form, is_pasted):
    provided, expression = PROVIDED[form]
    pasted = answer(expression, provided)
    source = pasted if is_pasted else answer(expression)
    notes = grade(course, provided, source, in_plain_python(pasted))
    assert ["is not imported" in note for note in notes] == ([] if is_pasted else [True])


@pytest.mark.parametrize(
    ("provided", "copy", "is_noted"),
    [
        ("LOW, HIGH = 0, 10", "LOW, HIGH = 0, 99", True),
        ("LOW, HIGH = 0, 10", "HIGH = 99", True),
        ("LOW, HIGH = 0, 10", "HIGH = 10", False),
        ("if True:\n    HIGH = 10", "if True:\n    HIGH = 99", True),
        ("if True:\n    HIGH = 10", "HIGH = 99", True),
        ("if 1: HIGH = 10\nelse: HIGH = 9", "if 0: HIGH = 10\nelse: HIGH = 9", True),
    ],
)  # fmt: skip
def test_an_edited_copy_is_ignored_with_a_note(course, provided, copy, is_noted):
    notes = grade(course, provided, answer("HIGH", copy), [10, 10])
    assert ["`HIGH` at line 1 differs" in note for note in notes] == [True] * is_noted


@pytest.mark.parametrize(
    ("provided", "own", "expression"),
    [
        ("if False:\n    RATE = 2", "RATE = 3", "RATE"),
        ("if __name__ == '__main__':\n    def rate(): return 2", "def rate(): return 3", "rate()"),
        ("RATE = 2\ndel RATE", "RATE = 3", "RATE"),
        ("for i in range(9):\n    square = i * i", "i = 0\nsquare = 1", "i + square"),
        ("with memoryview(b'') as f:\n    pass", "def f(): return 3", "f()"),
        ("a, b = 0, 1", "a, b = 5, 6", "a + b"),
        ("for sum in range(3):\n    pass", "", "sum([1, 2])"),
    ],
)
def test_a_name_that_is_scratch_or_never_set_is_the_students(course, provided, own, expression):
    source = answer(expression, own)
    assert grade(course, provided, source, in_plain_python(source)) == []


@pytest.mark.parametrize("before", ["", "if True:\n    def judge(): return 1"])
def test_a_function_under_an_if_can_be_replaced(course, before):
    course.only()
    course.visible("provided.py", "if True:\n    def judge(): return 1")
    course.visible(
        "properties.py",
        '''
        from grader import check

        @check()
        def test_replaced(solution):
            """Asks the judge"""
            solution.provide(judge=lambda: 7)
            assert solution.total([]) == 7
        ''',
    )
    assert course.grade(f"{before}\ndef total(xs, ask=judge):\n    return ask()").passed
