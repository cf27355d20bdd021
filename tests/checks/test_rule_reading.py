"""What a rule finds in the source, beside what plain Python is seen to do."""

import ast
import builtins
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from grader.sandbox.child.rules.reading import read_rule
from grader.sandbox.operations.rules import CONSTRUCTS, ReadRule

WORDS = ["loop", "recursion", "sum", "sorted", ".sort", "math"]
SECTIONS = Path(__file__).with_name("ways_to_write.txt").read_text().split("\n== ")[1:]
WAYS = {head: source for head, _, source in (each.partition("\n") for each in SECTIONS)}
BENEFIT_OF_THE_DOUBT = {
    "an own method named sort": {".sort"},  # the task may have asked for that method
    "a loop in a special method": {"recursion"},  # by the source, `self.xs` may be an `Each`
}


def read(source, function="f", require=(), forbid=(), entry_points=("f",), provided="", **files):
    sources = {f"{name.replace('___', '/')}.py": text for name, text in files.items()}
    sources = {name: dedent(text).encode() for name, text in {"m.py": source, **sources}.items()}
    rule = [*entry_points], function, [*require], [*forbid]
    return read_rule(ReadRule("m.py", sources, {}, provided.encode(), False, *rule))


def used(source, words, **options):
    return {word for _, _, word in read(source, forbid=words, **options).forbidden_uses}


def seen_in_plain_python(source):
    """Return the words that a call of `f` is seen to use. Loops are told by the lines that ran."""
    seen, lines, namespace = set(), set(), {"__name__": "m"}
    exec(compile(source, "m.py", "exec"), namespace)

    def profile(frame, event, called):
        if event == "c_call":
            kinds = {builtins.sum: "sum", builtins.sorted: "sorted"}
            seen.add(".sort" if called.__name__ == "sort" else kinds.get(called, called.__module__))
        elif event == "call":
            caller = frame.f_back
            while caller and caller.f_code is not frame.f_code:
                caller = caller.f_back
            seen.add(caller and "recursion")

    def trace(frame, event, _):
        lines.add(frame.f_lineno if event == "line" else 0)
        return trace

    sys.setprofile(profile), sys.settrace(trace)
    try:
        result = namespace["f"]([3, 1, 2])
    finally:
        sys.setprofile(None), sys.settrace(None)
    assert result == 6
    loops = [node for node in ast.walk(ast.parse(source)) if isinstance(node, CONSTRUCTS["loop"])]
    return (seen | {"loop" for node in loops if node.lineno in lines}) & {*WORDS}


@pytest.mark.parametrize("head", WAYS)
def test_a_rule_finds_what_the_function_does(head):
    source, expected = WAYS[head], {*head.partition(": ")[2].split()}
    at_load = {"loop"} if head.startswith("a table filled") else set()
    assert seen_in_plain_python(source) | at_load == expected
    assert used(source, WORDS) == expected
    assert used(source, WORDS, function=None) == expected
    met = {*WORDS} - {*read(source, require=WORDS).missing}
    assert met == expected | BENEFIT_OF_THE_DOUBT.get(head.partition(":")[0], set())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return x ** 2", "** return"),
        ("x //= 2", "// assignment"),
        ("return '%d' % -x", "return"),
        ("return [y for y in x if y]", "loop for comprehension list_comprehension if return"),
        ("for y in x: break", "loop for for_statement break"),
        ("return x[1:] if 1 in x else x[0]", "slice if in return"),
        ("try: print(f'{x:>3}')\n    except OSError: raise", "try raise f-string"),
        ("import re; re.compile(x)", "import"),
    ],
)
def test_syntax(body, words):
    assert used(f"def f(x):\n    {body}", CONSTRUCTS) == {
        w.replace("_", " ") for w in words.split()
    }


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import math\nf = lambda x: math.pow(x, 2)", ["pow", "math.pow", "math"]),
        ("from math import *\nf = lambda x: pow(x, 2)", ["pow", "math.pow", "math"]),
        ("import numpy as np\nf = lambda x: np.linalg.inv(np.sum(x))", ["numpy.linalg"]),
        ("f = lambda x: isinstance(x, (int, str)) or type(x) == str", []),
        ("f = lambda x: list(map(str, x))", ["str"]),
        ("class N:\n  def __init__(self): self.count = 0\nf = lambda n: n.count + 1", []),
        ("class N:\n  def __init__(self): self.count = 0\nf = lambda s: s.count('a')", [".count"]),
        ("f = lambda x: given(x)", ["given"]),
        ("from provided import given as g\nf = lambda x: g(x)", ["given"]),
        ("def given(x): return str(x)\nf = lambda x: given(x)", ["given"]),
    ],
)
def test_names(source, words):
    asked = ["pow", "math.pow", "math", "numpy.linalg", "sum", "str", ".count", "given"]
    assert used(source, asked, provided="def given(x): ...") == {*words}


@pytest.mark.parametrize(
    "main",
    [
        "from helpers import go\ndef f(x): return go(x)",
        "from helpers import go as f",
        "import helpers as h\ndef f(x): return h.go(x)",
        "from helpers import *\ndef f(x): return go(x)",
        "import kit.tools\ndef f(x): return kit.tools.go(x)",
        "from kit import go\ndef f(x): return go(x)",
    ],
)
def test_other_files(main):
    helpers = "def go(x):\n    return sorted(x)\ndef spare(x): return sum(x)\nprint(sum([]))"
    files = {"helpers": helpers, "kit___tools": helpers, "kit_____init__": "from .tools import go"}
    [(file, line, word)] = read(main, forbid=["sorted", "sum", "import"], **files).forbidden_uses
    assert (file, line, word) == ("kit/tools.py" if "kit" in main else "helpers.py", 2, "sorted")


def test_a_method_and_a_class():
    source = """
        class Tree:
            def __init__(self, items, left=None):
                self.items, self.left = sorted(items), left
            def depth(self):
                return 1 + (self.left.depth() if self.left else 0)
            def _old(self):
                while self: pass
    """
    assert used(source, WORDS, function="Tree.depth") == {"recursion"}
    assert used(source, WORDS, function="Tree") == {"recursion", "sorted"}


def test_a_program_is_all_that_it_runs():
    source = """
        import math
        def old(xs): return sorted(xs)
        def main():
            print(max(1, 2))
        sum = 0
        if __name__ == "__main__":
            for line in range(3):
                sum += line
                min = min(line, 3)
            main()
            max = 5
    """
    words = [*WORDS, "max", "min", "if"]
    assert used(source, words, function=None, entry_points=["__main__"]) == {"loop", "max", "min"}


def test_a_variable_is_what_went_into_it():
    source = """
        xs = [3, 1]
        check = sum(xs)
        ys = list(xs)
        answer = []
        for y in ys:
            answer.append(y)
        ys.sort()
        print(sorted(answer))
        assert_equal(answer, sorted(xs))
        answer.count(sum(xs))
    """
    assert used(source, WORDS, function=None, entry_points=["answer"]) == {"loop"}


@pytest.mark.parametrize(
    ("body", "progress"),
    [
        ("pass", "blank"),
        ('"""Add up."""\n    ...', "blank"),
        ("raise NotImplementedError('later')", "blank"),
        ("return []", "blank"),
        ("return xs", "like_a_stub"),
        ("print('to do')", "like_a_stub"),
        ("return xs[0]", "written"),
    ],
)
def test_a_placeholder(body, progress):
    assert read(f"def f(xs):\n    {body}").progress == progress


def test_long_code():
    branches = "".join(f"    elif x == {n}: return {n}\n" for n in range(250))
    chain = "".join(f"def g{n}(x): return g{n + 1}(x)\n" for n in range(300))
    source = f"{chain}g300 = sum\ndef f(x):\n    if x: pass\n{branches}    return g0(x{'+x' * 500})"
    assert used(source, WORDS) == {"sum"}
