import ast
import bisect
from pathlib import Path
from textwrap import dedent

import pytest

from grader.checks.mutants import make_mutants


def names(source):
    return [mutant.name for mutant in make_mutants(dedent(source).encode())]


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
