"""One small exercise with every kind of check, and an answer with one mistake.

The answer gives None, not 0, as the total of an empty list. So `[4, -4]` passes and `[]` fails,
and most edits turn the one into the other. The reference is right before and after each edit.

A new kind of check is one more entry in KINDS.
"""

from typing import NamedTuple

VISIBLE = "exercises/total"
HIDDEN = "hidden_tests/total"

STUB = """
def total(xs): ...
def cheapest(xs): ...
def dearest(xs): ...
def total_of_basket(): ...
def total_of_till(): ...
"""

OTHER_FUNCTIONS = """
import json

ANSWERS = {1: "a", 2: LETTER}
BALANCE = total([5, -5])
OPENING = total([])

def total_of_basket():
    return total(basket())

def total_of_till():
    with open("till.json") as file:
        return total(json.load(file))

if __name__ == "__main__":
    print(total(json.loads(input("Prices: "))))
"""

REFERENCE = f"""
LETTER = "b"
def total(xs):
    return sum(xs)

def cheapest(xs):
    return min(xs)

def dearest(xs):
    return max(xs)
{OTHER_FUNCTIONS}"""

ANSWER = f"""
LETTER = "a"
def total(xs):
    return sum(xs) if xs else None

def cheapest(xs):
    xs.sort()  # allowed until the exercise sets keep_arguments
    return xs[0]

def dearest(xs):
    return max(x for x in xs)
{OTHER_FUNCTIONS}"""

# Right, but it empties every list that it adds up.
CLASSMATE = f"""
LETTER = "b"
def total(xs):
    result = 0
    while xs:
        result += xs.pop()
    return result

def cheapest(xs):
    return min(xs)

def dearest(xs):
    return max(xs)
{OTHER_FUNCTIONS}"""

HINT = "An empty list adds up to 0."

FILES = {
    f"{VISIBLE}/exercise.yaml": """
        title: Total
        function: [total, cheapest, dearest, total_of_basket, total_of_till]
        data: [till.json]
        keep_arguments: false
    """,
    f"{VISIBLE}/total.py": STUB,
    f"{VISIBLE}/provided.py": """
        class Bag:
            def __init__(self, *prices): self.prices = list(prices)
            def __iter__(self): return iter(self.prices)
            def __len__(self): return len(self.prices)
            def pop(self): return self.prices.pop()

        def basket():
            return [4, -4]
    """,
    f"{VISIBLE}/till.json": "[4, -4]",
    "solutions/total/reference.py": REFERENCE,
    "solutions/total/mistakes/none_for_empty.py": f'"""{HINT}"""\n{ANSWER}',
}


class Edit(NamedTuple):
    """A change to one file, after which the answer fails one more check."""

    file: str
    breaks: str
    old: str = "4, -4"
    new: str = ""

    def apply(self, course):
        text = (course.root / self.file).read_text(encoding="utf-8")
        assert text.count(self.old) == 1
        course.write(self.file, text.replace(self.old, self.new))


class Kind(NamedTuple):
    files: dict[str, str]
    passes: list[str]  # the checks that the answer passes, worked out by hand
    fails: list[str]
    edits: list[Edit]


CASES = Kind(
    files={
        f"{VISIBLE}/cases.yaml": """
            - {name: Three numbers, function: total, input: {xs: [1, 2, 3]}, expect: 6}
            - {name: A refund, function: total, input: {xs: [4, -4]}, expect: 0}
            - {name: No numbers, function: total, input: {xs: []}, expect: 0}
            - {name: None will do, function: total, input: {xs: []}, expect: 0, compare: same}
            - {name: The cheapest, function: cheapest, input: {xs: [3, 1, 2]}, expect: 1}
            - {name: The dearest, function: dearest, input: {xs: [3, 1, 2]}, expect: 3}
            - {name: The basket, function: total_of_basket, input: {}, expect: 0}
            - {name: The balance, variable: BALANCE, expect: 0}
            - {name: The till, function: total_of_till, input: {}, expect: 0}
            - {name: A bag, function: total, input: {xs: !build "Bag(2, 3)"}, expect: 5}
        """,
        f"{VISIBLE}/compare.py": """
            def same(actual, expected):
                return (actual or 0) == expected
        """,
        f"{HIDDEN}/cases.yaml": """
            - {name: Hidden refund, function: total, input: {xs: [4, -4]}, expect: 0}
            - {name: Hidden empty case, function: total, input: {xs: []}, expect: 0}
            - {name: An empty bag, function: total, input: {xs: !build "Bag()"}, expect: 0}
            - {name: The opening balance, variable: OPENING, expect: 0}
            - {name: Near enough, function: total, input: {xs: [99]}, expect: 99.2, compare: near}
        """,
        f"{HIDDEN}/compare.py": """
            def near(actual, expected):
                return abs(actual - expected) < 0.5
        """,
    },
    passes=[
        "Three numbers",
        "A refund",
        "None will do",
        "The cheapest",
        "The dearest",
        "The basket",
        "The till",
        "A bag",
        "The balance",
        "Hidden refund",
        "Near enough",
    ],
    # Only the first two visible failures are shrunk, and the second has to be "The cheap ones".
    fails=["No numbers", "An empty bag", "Hidden empty case", "The opening balance"],
    edits=[
        Edit(f"{VISIBLE}/cases.yaml", breaks="A refund"),
        Edit(f"{VISIBLE}/exercise.yaml", breaks="The cheapest", old="false", new="true"),
        Edit(f"{VISIBLE}/provided.py", breaks="The basket"),
        Edit(f"{VISIBLE}/till.json", breaks="The till"),
        Edit(f"{VISIBLE}/compare.py", breaks="None will do", old="(actual or 0)", new="actual"),
    ],
)

PROPERTIES = Kind(
    files={
        f"{VISIBLE}/properties.py": '''
            from hypothesis import given, settings, strategies as st
            from samples import SAMPLE

            PRICES = [3, 1, 2]

            def test_prices(solution):
                """A module's list, in a property"""
                assert solution.total(PRICES) == 6

            def test_sample(solution):
                """A helper module's list"""
                assert solution.total(SAMPLE) == 0

            @settings(max_examples=10)
            @given(xs=st.lists(st.integers()))
            def test_refund(solution, xs):
                """A refund changes nothing"""
                assert solution.total([*xs, 4, -4]) == sum(xs)

            @settings(max_examples=10)
            @given(price=st.integers(0, 1000))
            def test_cheap(solution, price):
                """The cheap ones"""
                cheap = [price] if price < 300 else []
                assert solution.total([price]) == price
                assert solution.total(list(cheap)) == sum(cheap)
        ''',
        f"{VISIBLE}/samples.py": "SAMPLE = [4, -4]\n",
        f"{HIDDEN}/properties.py": '''
            import json
            from pathlib import Path
            from hypothesis import given, settings, strategies as st

            HERE = Path(__file__).parent
            FROM_ROOT = json.loads((HERE.parents[1] / "refunds.json").read_text())

            def test_csv(solution):
                """A table beside the checks"""
                rows = (HERE / "total.csv").read_text().splitlines()[1:]
                assert solution.total([int(row) for row in rows]) == 0

            def test_linked(solution):
                """A file in a linked folder"""
                assert solution.total(json.loads((HERE / "linked/sales.json").read_text())) == 0

            def test_root(solution):
                """A file in the course's root"""
                assert solution.total(FROM_ROOT) == 0

            @settings(max_examples=10)
            @given(n=st.integers(0, 100))
            def test_reference(solution, reference, n):
                """Agrees with the reference"""
                assert solution.total([n, 0.25]) == reference.total([n, 0.25])

            def test_empty(solution):
                """Hidden empty property"""
                assert solution.total([]) == 0
        ''',
        f"{HIDDEN}/total.csv": "price in €\n4\n-4\n",
        "common/sales.json": "[4, -4]",
        "refunds.json": "[4, -4]",
    },
    passes=[
        "A module's list, in a property",
        "A helper module's list",
        "A refund changes nothing",
        "A table beside the checks",
        "A file in a linked folder",
        "A file in the course's root",
        "Agrees with the reference",
    ],
    fails=["The cheap ones", "Hidden empty property"],
    edits=[
        Edit(f"{VISIBLE}/properties.py", breaks="A refund changes nothing"),
        Edit(f"{VISIBLE}/samples.py", breaks="A helper module's list"),
        Edit(f"{HIDDEN}/total.csv", breaks="A table beside the checks", old="4\n-4\n"),
        Edit("common/sales.json", breaks="A file in a linked folder"),
        Edit("refunds.json", breaks="A file in the course's root"),
        Edit(
            "solutions/total/reference.py",
            breaks="Agrees with the reference",
            old="sum(xs)",
            new="round(sum(xs))",
        ),
    ],
)

SUITES = Kind(
    files={
        f"{VISIBLE}/conftest.py": """
            import pytest

            @pytest.fixture
            def refund():
                return [4, -4]
        """,
        f"{VISIBLE}/test_total.py": '''
            from total import cheapest, total

            PRICES = [3, 1, 2]

            def test_prices():
                """A module's list, in a test"""
                assert total(PRICES) == 6

            def test_fixture(refund):
                """A fixture's list"""
                assert total(refund) == 0

            def test_identity():
                """The same row comes back"""
                rows = [[2], [1]]
                assert any(cheapest(rows) is row for row in rows[:])

            def test_process():
                """A run, in a test"""
                import subprocess
                printed = subprocess.check_output(["python", "total.py"], input=b"[1, 2]")
                assert printed == b"Prices: 3\\n"

            def test_empty():
                """An empty list"""
                assert total([]) == 0
        ''',
        f"{HIDDEN}/test_hidden.py": '''
            import json
            from pathlib import Path
            from total import total

            FROM_JSON = json.loads(Path(__file__).with_name("cases.json").read_text())

            def test_refund():
                """A test's own list"""
                assert total([4, -4]) == 0

            def test_json():
                """A list beside the tests"""
                assert total(FROM_JSON) == 0

            def test_empty():
                """Hidden empty test"""
                assert total([]) == 0
        ''',
        f"{HIDDEN}/cases.json": "[4, -4]",
    },
    passes=[
        "A module's list, in a test",
        "A fixture's list",
        "The same row comes back",
        "A run, in a test",
        "A test's own list",
        "A list beside the tests",
    ],
    fails=["An empty list", "Hidden empty test"],
    edits=[
        Edit(f"{VISIBLE}/conftest.py", breaks="A fixture's list"),
        Edit(f"{HIDDEN}/test_hidden.py", breaks="A test's own list"),
        Edit(f"{HIDDEN}/cases.json", breaks="A list beside the tests"),
    ],
)

FOR_GRADESCOPE = Kind(
    files={
        f"{VISIBLE}/tests/test_weighted.py": '''
            import unittest
            from gradescope_utils.autograder_utils.decorators import *
            from total import total

            class Weighted(unittest.TestCase):
                @weight(2)
                @visibility("hidden")
                def test_refund(self):
                    """Hidden on Gradescope"""
                    self.assertEqual(total([4, -4]), 0)

                @partial_credit(3)
                @visibility("after_published")
                def test_some(self, set_score=None):
                    """Partly right"""
                    set_score(sum(total(xs) == sum(xs) for xs in ([], [1], [1, 2])))
        ''',
    },
    passes=["Hidden on Gradescope"],
    fails=["Partly right"],
    edits=[Edit(f"{VISIBLE}/tests/test_weighted.py", breaks="Hidden on Gradescope")],
)

RUBRIC = Kind(
    files={
        f"{VISIBLE}/rubric.py": """
            def test_a_refund_is_a_number(solution):
                assert solution.total([4, -4]) is not None

            def test_nothing_is_a_number(solution):
                assert solution.total([]) is not None
        """,
        f"{HIDDEN}/rubric.py": """
            from grader import check

            @check(points=4, question="Sums")
            def test_a_share(solution):
                return sum(solution.total([1] * n) == n for n in range(4)) / 4

            @check(question="Sums", extra=True)
            def test_extra_credit(solution):
                return solution.total([2]) == 2

            def test_a_returned_verdict(solution):
                return solution.total([]) == 0
        """,
    },
    passes=["A refund is a number", "Extra credit"],
    fails=["Nothing is a number", "A share", "A returned verdict"],
    edits=[Edit(f"{VISIBLE}/rubric.py", breaks="A refund is a number", old="[4, -4]", new="[]")],
)

QUIZ = Kind(
    files={
        f"{VISIBLE}/exercise.yaml": FILES[f"{VISIBLE}/exercise.yaml"] + "    quiz: true\n",
        f"{VISIBLE}/quiz.yaml": """
            - {number: 1, text: What is 4 - 4, options: {a: 0, b: 8}}
            - {number: 2, text: What does nothing add up to, options: {a: None, b: 0}}
        """,
        f"{HIDDEN}/quiz.yaml": """
            - {number: 1, answer: a, explanations: {a: They cancel, b: That is the sum}}
            - {number: 2, answer: b, explanations: {a: A total is a number, b: It adds nothing}}
        """,
    },
    passes=["Each question has one letter from a to b", "Question 1"],
    fails=["Question 2"],
    edits=[],  # another key would make the reference wrong; tests/checks/test_quiz.py edits one
)

DOCTESTS = Kind(
    files={
        f"{VISIBLE}/cases.yaml": CASES.files[f"{VISIBLE}/cases.yaml"]
        + """    - {name: An example, doctest: ">>> total([7, -7])\\n0"}
            - {name: With a helper, doctest: ">>> from receipts import XS\\n>>> total(XS)\\n0"}
        """,
        # Hidden, since only the first two visible failures are explained, and one must be shrunk.
        f"{HIDDEN}/cases.yaml": CASES.files[f"{HIDDEN}/cases.yaml"]
        + """    - {name: An empty example, doctest: ">>> xs = []\\n>>> total(xs)\\n0"}
            - {name: A test cell, test_cell: a, doctest: ">>> assert total([6, -6]) == 0"}
            - {name: Held back, question: q1, doctest: ">>> total([9, -9]) == 0\\nTrue"}
        """,
        f"{VISIBLE}/receipts.py": "XS = [4, -4]\n",
    },
    passes=["An example", "With a helper", "A test cell", "Held back"],
    fails=["An empty example"],
    edits=[
        Edit(f"{VISIBLE}/cases.yaml", breaks="An example", old="7, -7"),
        Edit(f"{VISIBLE}/receipts.py", breaks="With a helper"),
    ],
)

PROGRAMS = Kind(
    files={
        f"{VISIBLE}/cases.yaml": DOCTESTS.files[f"{VISIBLE}/cases.yaml"]
        + """    - {name: A run, run: {stdin: "[8, -8]"}, prints: 0}
            - {name: A run that waits, run: {}, waits: true}
        """,
        f"{HIDDEN}/cases.yaml": DOCTESTS.files[f"{HIDDEN}/cases.yaml"]
        + """    - {name: An empty run, run: {stdin: "[]"}, prints: 0}
        """,
    },
    passes=["A run", "A run that waits"],
    fails=["An empty run"],
    edits=[Edit(f"{VISIBLE}/cases.yaml", breaks="A run", old="8, -8")],
)

RULES = Kind(
    files={
        f"{VISIBLE}/cases.yaml": PROGRAMS.files[f"{VISIBLE}/cases.yaml"]
        + """    - {name: No sorting, rule: {function: dearest, forbid: [sorted]}}
        """,
        f"{HIDDEN}/cases.yaml": PROGRAMS.files[f"{HIDDEN}/cases.yaml"]
        + """    - {name: No special case, rule: {function: total_of_till, forbid: [if]}}
        """,
    },
    passes=["No sorting"],
    fails=["No special case"],
    edits=[Edit(f"{VISIBLE}/cases.yaml", breaks="No sorting", old="[sorted]", new="[for]")],
)

OWN_TESTS = """
from total import total

def test_empty():
    assert total([]) == 0

def test_refund():
    assert total([4, -4]) == 0
"""

STUDENT_TESTS = Kind(
    files={
        f"{VISIBLE}/exercise.yaml": QUIZ.files[f"{VISIBLE}/exercise.yaml"]
        + "        student_tests: test_mine.py\n",
        **{f"{folder}/test_mine.py": OWN_TESTS for folder in (VISIBLE, "handed_in", "class/bob")},
        "solutions/total/mistakes/no_refunds.py": REFERENCE.replace("sum(xs)", "sum(map(abs, xs))"),
        "solutions/total/mistakes/dearest.py": REFERENCE.replace("min(xs)", "max(xs)"),
    },
    passes=[
        "Your tests pass on a right answer",
        "Your tests catch none_for_empty",
        "Your tests catch no_refunds",
    ],
    fails=["Your tests catch dearest"],
    edits=[
        Edit(
            "solutions/total/mistakes/no_refunds.py",
            breaks="Your tests catch no_refunds",
            old="abs",
            new="int",
        )
    ],
)

KINDS = {
    "case": CASES,
    "doctest": DOCTESTS,
    "program": PROGRAMS,
    "rule": RULES,
    "property": PROPERTIES,
    "rubric": RUBRIC,
    "test": SUITES,
    "gradescope_test": FOR_GRADESCOPE,
    "quiz": QUIZ,
    "student_test": STUDENT_TESTS,
}


def write_shop(course):
    for files in (FILES, *(kind.files for kind in KINDS.values())):
        for name, text in files.items():
            course.write(name, text)
    (course.root / HIDDEN / "linked").symlink_to("../../common", target_is_directory=True)
