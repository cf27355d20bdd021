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
    "match": ("match 5:\n    case int(five):\n        TEN = 2 * five", "five + TEN"),
    "identity": ("RED, BLUE = object(), object()\n_by = {RED: 1}", "int(RED is not BLUE)"),
    "filled": ("T = []\nfor i in range(3):\n    T.append(i)\nT.append(9)", "len(T)"),
    "summed": ("SUM = 0\nfor n in (1, 2):\n    SUM += n\nSUM *= 2", "SUM"),
    "filled by a call": ("T = []\ndef add(x): T.append(x)\nadd(1)\nadd(1)", "len(T)"),
    "filled together": ("T = []\na, b = [], []\nfor x in 1, 2: T += [x]; a += [x]", "len(T + a)"),
    "global": ("def load():\n    global DATA, n\n    DATA, n = [1], 2\nload()", "DATA[0] + n"),
    "built-in": ("min, max = 1, 10", "max - min"),
}  # fmt: skip

SEEDED = "import random\nSEED = 42\nrandom.seed(SEED)\n"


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
        ("for row in [1], [2]:\n    N = len(row)", "N = 10", "N"),
        ("W, H = 3, 4", "W, H, D = 3, 4, 5", "W + H + D"),
        ("xs, ys = [1], [2]", "xs, ys = [1], [2]\nxs += [3]\nxs, ys = [1], [2]", "len(xs)"),
        ("D = [2, 1]\nD.sort()", "D = [2, 1]\nD.sort()\nD.append(0)\nD.sort()", "D[0]"),
        (SEEDED + "data = random.random()", SEEDED + "n = random.randint(1, 999)", "n"),
        ("a, b = 0, 1", "a, b = 5, 6", "a + b"),
        ("for sum in range(3):\n    pass", "", "sum([1, 2])"),
        ("id, max = 1, 2", "", "max([1, 5])"),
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
    assert course.grade(f"{before}\ndef total(xs):\n    return judge()").passed


def test_a_scratch_name_does_not_stand_in_for_a_line_that_failed(course):
    course.visible("provided.py", "for xs in [[1, 2]]:\n    ans = sum(xs)")
    course.only("- {name: Sum, variable: ans, expect: 3}")
    assert course.verdicts("ans = summ(xs)") == ["error"]
    assert course.verdicts("ans = sum(xs)") == ["passed"]


def test_a_filling_loop_that_was_retyped_does_not_double_the_data(course):
    provided = "T = []\nfor i in range(3):\n    T.append(i)"
    source = answer("len(T)", provided.replace("i)", "n)").replace("for i", "for n"))
    [note] = grade(course, provided, source, in_plain_python(source))
    assert "`T` at line 1 differs" in note
