import json
from textwrap import dedent

import pytest

from grader import grade
from grader.authoring.from_solution.solution import SolutionFile

slow = pytest.mark.slow


@pytest.fixture
def new(course, command):
    """Run `grade new task --from` on a solution. `new.passes` then grades an answer."""

    def run(source, *examples):
        path = course.write("solution.py", source)
        return command("new", "task", "--from", str(path), *(f"--example={e}" for e in examples))

    def passes(source):
        report = grade(course.root / "exercises/task", course.write("in/answer.py", source))
        return report.score == report.max_score

    run.passes, run.read = passes, lambda name: (course.root / name).read_text("utf-8")
    return run


def test_a_solution_becomes_an_exercise_that_verifies(new, command):
    source = '''
        def _half(n):
            return n // 2

        def steps(n: int) -> int:
            """Count the halvings down to 1.

            >>> steps(8)
            3
            """
            return 0 if n == 1 else 1 + steps(_half(n))

        print(steps(4))
    '''
    result = new(dedent(source).replace("\n", "\r\n").encode("utf-8-sig"), "steps(5)")
    assert result.code == 0 and "`n` is a whole number from 1 to 130." in result.out
    stub = new.read("exercises/task/task.py")
    assert stub.startswith('def steps(n: int) -> int:\n    """Count the halvings')
    assert "_half" not in stub and "print" not in stub
    cases = new.read("exercises/task/cases.yaml")
    assert cases.count("in the docstring") == cases.count("from the reference") == 1
    assert new.passes("def steps(n): return n.bit_length() - 1")
    assert not new.passes("def steps(n): return (n + (n == 7)).bit_length() - 1")


@slow
@pytest.mark.parametrize(
    ("source", "examples", "right", "wrong"),
    [
        pytest.param(
            "def f(people): return sorted(people, key=lambda p: -p[1])",
            ["f([('F', 19)])", "f([('M', 23), ('F', 18), ('M', 35)])"],
            "def f(p): return [x for age in range(99, 0, -1) for x in p[::-1] if x[1] == age]",
            "def f(p): return sorted(p, key=lambda x: str(x[1]), reverse=True)",
            id="ties-and-signs",
        ),
        pytest.param(
            "def f(text): return max(text.split(), key=len)",
            ["f('we like pie')", "f('go')"],
            "def f(text): return sorted(text.split(), key=len)[-1]",
            "def f(text): return max(text.split()[:3], key=len)",
            id="tied-words",
        ),
        pytest.param(
            "def f(n):\n    if n < 0:\n        raise ValueError(n)\n    return 2**n",
            ["f(3)", "f(1)"],
            "def f(n): return 1 << n",
            "def f(n): return 2**n",
            id="raises",
        ),
        pytest.param(
            "def f(xs): xs[:] = [x for x in xs if x >= 0]",
            ["f([1, -2, 3])"],
            "def f(xs):\n    for x in xs[:]:\n        if x < 0: xs.remove(x)",
            "def f(xs):\n    for x in xs:\n        if x < 0: xs.remove(x)",
            id="in-place",
        ),
        pytest.param(
            "class Node:\n    def __init__(self, value, rest=None):\n"
            "        self.value, self.rest = value, rest\n"
            "def f(node): return node and Node(-node.value, f(node.rest))",
            ["f(Node(1, Node(5)))", "f(None)"],
            "def f(n):\n    if n: n.value *= -1; f(n.rest)\n    return n",
            "def f(n, left=4): return Node(-n.value, f(n.rest, left - 1)) if n and left else None",
            id="provided-class",
        ),
        pytest.param(
            "print(max(int(input()) for _ in range(int(input()))))",
            [r"3\n4\n9\n2", r"1\n17"],
            "print(sorted(int(input('? ')) for _ in range(int(input())))[-1])",
            "print(max(input() for _ in range(int(input()))))",
            id="program",
        ),
        pytest.param(
            "def f(xs): return max((x for x in xs if x < max(xs)), default=-99)",
            ["f([3, 9, 5])", "f([7, 7, 2, 4])"],
            "def f(xs): return sorted(set(xs))[-2]",
            "def f(xs): return sorted(xs)[-2 - (xs.count(max(xs)) > 1)]",
            id="runner-up",
        ),
        pytest.param(
            "def f(a, b): return [x for x in a if x in b]",
            ["f([1, 2, 3], [2, 3, 4])", "f([5, 1], [7, 0])", "f([4], [6, 4])"],
            "def f(a, b): return [x for x in a for y in b if x == y]",
            "def f(a, b): return sorted(set(a) & set(b))",
            id="matched-lists",
        ),
        pytest.param(
            "def f(month, day): return (month, day) < (7, 1)",
            ["f(12, 31)", "f(2, 1)"],
            "from datetime import date\ndef f(m, d): return date(2001, m, d) < date(2001, 7, 1)",
            "def f(month, day): return month < 8",
            id="dates",
        ),
        pytest.param(
            "def f(xs, more): xs.extend(more)",
            ["f([1, 3], [4, 2, 4])", "f([2, 2, 1], [])"],
            "def f(xs, more):\n    while more: xs.append(more.pop(0))",
            "def f(xs, more): xs.extend(more[:3])",
            id="an-argument-that-is-only-read",
        ),
        pytest.param(
            "def f(n): return [d for d in range(1, n + 1) if not n % d]",
            ["f(12)", "f(7)"],
            "def f(n): return [d for d in range(1, n // 2 + 1) if n % d == 0] + [n]",
            "def f(n): return [d for d in range(1, 13) if n % d == 0]",
            id="divisors",
        ),
    ],
)
def test_right_answers_pass_and_wrong_ones_do_not(new, command, source, examples, right, wrong):
    assert new(source, *examples).code == 0
    [found] = json.loads(command("verify", "task", "--json").out)["exercises"]
    assert (found["status"], found["warnings"], found["advice"]) == ("verified", [], [])
    assert new.passes(right) and not new.passes(wrong)


@slow
def test_marks_decide_the_stub_and_hints_stand_in_for_examples(new):
    source = """
        def given(n):
            return n + 1

        def after(n: int) -> int:
            total = 0
            ### BEGIN SOLUTION
            total += given(n)
            ### END SOLUTION
            return total
    """
    assert "type hints alone" in new(source).out
    blank = "raise NotImplementedError  # Your code here"
    kept = dedent(source).replace("### BEGIN SOLUTION\n    total += given(n)\n    ", "")
    assert new.read("exercises/task/task.py") == kept.replace("### END SOLUTION", blank).lstrip()
    assert new.read("exercises/task/exercise.yaml") == "title: Task\nfunction: after\n"


@pytest.mark.parametrize(
    ("source", "example", "message"),
    [
        ("def f(n) return n", "f(1)", "line 1 is not valid Python"),
        ("def f(n): return n".encode("utf-16"), "f(1)", "Save it as UTF-8"),
        ("def f(n): return n", None, "has no examples"),
        ("print(input())", None, "what a user would type"),
        ("def f(n): return n", "g(1)", "has no function `g`"),
        ("def f(n): return n", "f(1", "takes one call"),
        ("def f(n): return n", "f()", "needs `n`"),
        ("def f(n): return n", "f(open('x'))", "is not a literal"),
        ("def f(n):\n    ### BEGIN SOLUTION\n    return n", "f(1)", "has no `### END SOLUTION`"),
        ("def f(n): return 1 // n", "f(0)", "f(0): it raises ZeroDivisionError"),
        ("def f(n): yield n", "f(1)", "a generator that no case could hold"),
        ("def f(n): print(n)", "f(1)", "returns nothing"),
        (
            'def f(n):\n    """\n    >>> f(1)\n    2\n    """\n    return n',
            None,
            "disagree on f(1)",
        ),
        ("class C:\n    def g(self): f(1)\ndef f(n): return n", "f(1)", "given the code of `f`"),
        (
            "class C:\n    def g(self): f(1)\ndef f(n: int): return n",
            None,
            "given the code of `f`",
        ),
        ("import random\ndef f(n): return random.random()", "f(1)", "two different answers"),
    ],
)
def test_what_cannot_be_used_is_named_and_nothing_is_written(new, course, source, example, message):
    result = new(source, *filter(None, [example]))
    assert result.code == 2 and message in result.err
    assert not list(course.root.glob("*/task"))


@pytest.mark.parametrize("head", ["Checks(unittest.TestCase)", "TestF"])
def test_the_authors_test_class_is_not_given_to_students(course, head):
    source = f"def f(n): return n\nclass {head}:\n    def test_one(self): assert f(41) == 41\n"
    solution = SolutionFile(course.write("solution.py", source))
    assert solution.provided() == "" and "41" not in solution.stub(["f"])


def test_the_solution_runs_confined(new, course):
    secret = course.root / "hidden_tests/total/cases.yaml"
    result = new(f"def f(n): return open({str(secret)!r}).read(n)", "f(9)")
    assert result.code == 2 and "raises PermissionError" in result.err


@slow
@pytest.mark.parametrize("pair", ["(i, j)", "sorted([xs[i], xs[j]])"], ids=["places", "items"])
def test_any_of_several_pairs_will_do(new, command, pair):
    search = f"""
        def two_sum(xs, target):
            pairs = [(i, j) for j in range(len(xs)) for i in range(j) if xs[i] + xs[j] == target]
            for i, j in pairs[ORDER]:
                return {pair}
            return None
    """
    examples = "two_sum([2, 7, 11, 15], 9)", "two_sum([3, 2, 4], 6)", "two_sum([1, 5, 3], 100)"
    assert "tie is left out" in new(search.replace("ORDER", ":"), *examples).out
    assert new.passes(search.replace("ORDER", "::-1"))
    assert not new.passes(search.replace("ORDER", ":").replace("range(j)", "range(j)[-1:]"))
    assert command("verify", "task").code == 0
