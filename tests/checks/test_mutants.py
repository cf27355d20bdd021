import ast
import bisect
from pathlib import Path
from textwrap import dedent

import pytest

from grader.authoring.mutants import make_mutants
from grader.authoring.mutants.slips import SLIP_KINDS


def names(source):
    """Of the basic mutants."""
    return [m.name for m in make_mutants(dedent(source).encode()) if m.kind not in SLIP_KINDS]


@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("a < b", ["a >= b", "a <= b"]),
        ("a not  in b", ["a in b"]),
        ("a == b != c", ["a != b != c", "a == b == c"]),
        ("(a) + (  # x - y\n b)", ["a - b"]),
        ("a or b", ["a and b"]),
        ("not a", ["a"]),
        ("-a", ["a"]),
        ("max(a)", ["min(a)"]),
        ("f(3)", ["f(4)", "f(2)"]),
        ("f(1.2)", ["f(1.32)", "f(1.08)"]),
        ("f(True)", ["f(False)"]),
        ("f('é', a * b)", ["f('Xé', a * b)", "a / b"]),
        ("f('\\n', " + "a" * 70 + ")", ["'X\\n'"]),
        ("a[1:]", ["a[2:]", "a[0:]"]),
        ("f('some prose', f'{a + 1}')", []),
    ],
)
def test_edits_of_an_expression(code, edits):
    found = names(f"def f(a, b):\n    return {code}\n")
    assert [name.split(" -> ")[1] for name in found] == edits


def test_dropped_statements():
    source = """
        class Tally:
            def add(self, x: Literal[1]):
                "Doc"
                y = x
                y = abs(y)
                print(1)
                assert x > 0
                if x:
                    raise ValueError(-1)
                if y:
                    return y
                self.seen.append(x)
                self.n += x
                return x
        if __name__ == "__main__":
            run(1)
    """
    assert names(source) == [
        "Tally.add: y = abs(y) -> pass",
        "Tally.add: raise ValueError(-1) -> pass",
        "Tally.add: return y -> pass",
        "Tally.add: self.seen.append(x) -> pass",
        "Tally.add: self.n += x -> pass",
        "Tally.add: self.n += x -> self.n -= x",
    ]


def test_names_are_unique_and_outlive_other_edits():
    before = names("def f(a):\n    return g(a == 'x', a == 'x')\n")
    after = names('LIMIT = 1\n\ndef f(a):\n    return g(\n  a=="x",  # why\n a == "x",\n)\n')
    assert len(set(before)) == 4
    assert set(before) < set(after)
    assert "f: a == 'x' -> a != 'x' (2)" in before


def test_a_pasted_provided_function_has_no_mutants():
    assert make_mutants(b"def judge(a):\n    return a + a\n", ["judge"]) == []


@pytest.mark.parametrize(
    "source",
    [
        "\ufeffx = 'é é' + y\r\n".encode(),
        "# coding: latin-1\nx = 'é é' + y".encode("latin-1"),
        "\x0c\nx = 'é é' \\\n\t+ y".encode(),
    ],
)
def test_however_the_file_was_saved(source):
    [mutant] = make_mutants(source)
    assert ast.unparse(ast.parse(mutant.source)) == "x = 'é é' - y"


def test_every_mutant_of_real_code_is_a_different_program():
    source = Path(bisect.__file__).read_bytes()
    mutants = make_mutants(source)
    assert len({mutant.name for mutant in mutants}) == len(mutants) > 30
    assert ast.dump(ast.parse(source)) not in {ast.dump(ast.parse(m.source)) for m in mutants}


def slips(source, kind):
    return [mutant for mutant in make_mutants(dedent(source).encode()) if mutant.kind == kind]


@pytest.mark.parametrize(
    ("kind", "code", "edits"),
    [
        ("call", "round(a, 3)", ["a"]),
        ("call", "a.strip().lower()", ["a.strip()", "a"]),
        ("call", "math.floor(a)", ["a"]),
        ("call", "self.tidy(a)", ["a"]),
        ("call", "max(0, a)", ["a"]),
        ("call", "len(a.split()) + g(a, b) + g(*a)", []),
        ("default", "a.split()", ["a.split(' ')"]),
        ("default", "a.split(',')", ["a.split()"]),
        ("default", "round(a, 3)", ["round(a)"]),
        ("default", "enumerate(a)", ["enumerate(a, 1)"]),
        ("default", "g(a, key=b, up=a, **b)", ["g(a, up=a, **b)", "g(a, key=b, **b)"]),
        ("swap", "g(a, b[0], a.x)", ["g(b[0], a, a.x)", "g(a, a.x, b[0])"]),
        ("swap", "g(x=a, y=b)", ["g(x=b, y=a)"]),
        ("swap", "(a) - ( # why\n b)", ["b - a"]),
        ("swap", "a if a > 0 else b", ["b if a > 0 else a"]),
        ("swap", "grid[a, b, :]", ["grid[b, a, :]"]),
        ("swap", "g(a, a), a + b, min(a, b), 1 in (a, b)", []),
    ],
)
def test_slips_in_an_expression(kind, code, edits):
    found = slips(f"import math\ndef f(a, b):\n    return {code}\n", kind)
    assert [mutant.name.split(" -> ")[1] for mutant in found] == edits


def function_of(mutant):
    namespace = {}
    exec(mutant.source, namespace)
    return namespace["f"]


def test_a_dropped_call_keeps_its_brackets():
    [mutant] = slips("def f(a, b):\n    return 2 * abs(a - b)", "call")
    assert function_of(mutant)(1, 4) == -6


@pytest.mark.parametrize("body", [" s += x", "\n\t\ts += x  # add", "\n\t\tif x:\n\t\t\ts += x"])
def test_a_return_in_the_loop_takes_a_second_turn_to_catch(body):
    source = f"def f(xs):\n\ts = 0\n\tfor x in xs:{body}\n\ts *= 2\n\treturn s"
    [mutant] = slips(source, "return")
    assert mutant.name == "f: for x in xs -> return in its first turn"
    assert [function_of(mutant)(xs) for xs in ([], [3], [3, 4])] == [0, 6, 6]


def test_a_loop_that_ends_in_a_jump_gets_no_return():
    assert slips("def f(xs):\n for x in xs:\n  return x\n return None", "return") == []
