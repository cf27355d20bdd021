"""Generated programs over shared and changeable objects get the verdict of plain Python."""

import sys
from pathlib import Path
from random import Random
from types import ModuleType

import pytest
from support.marks import slow

STEPS = (Path(__file__).parent / "mirror/steps.py").read_text()
PROVIDED = "class Node:\n    def __init__(self, value, rest): self.value, self.rest = value, rest"
# Each changes only which objects are one.
MISTAKES = [
    "def keep(_, value): kept.append(copy.copy(value))",
    "def shallow(_, value): return value\ndef turn(_, value): value = copy.copy(value)",
    "def part(n, value, part=part): return copy.copy(part(n, value))",
]
GIVING = ["make", "make", "part", "part", "shallow", "recall"]
CHANGING = ["remove", "turn", "keep", "keep", "change_kept"]


def program(random, with_arrays):
    """Return the lines of a test's body. `here` has the test's steps, `there` the student's."""
    lines = ["here.forget(); there.forget()", "v = [[], {}, [1], here.make(7, None)]"]
    for _ in range(random.randint(10, 60)):
        side, n = random.choice(["here", "there", "there"]), random.randrange(100)
        a, b = (f"v[{random.randrange(4)}]" for _ in "ab")
        giving = random.choice(GIVING + ["make_array"] * with_arrays)
        choices = [
            f"{a} = {side}.{giving}({n}, {b})",
            f"{a} = {side}.{giving}({n}, {b})",
            f"{side}.put({n}, {a}, {b})",
            f"{side}.{random.choice(CHANGING)}({n}, {a})",
            f"{a} = there.call({n}, {random.choice(['here', 'there'])}.{giving}, {b})",
        ]
        lines.append(random.choice(choices))
    return [*lines, "seen = here.picture([*v, there.recall(0, 0), there.recall(1, 0), *here.kept])"]


def module(source):
    made = ModuleType("provided")
    exec(source, vars(made))
    return made


def in_plain_python(lines, answer):
    names = {"here": module(STEPS), "there": module(answer)}
    exec("\n".join(lines), names)
    return names["seen"]


@pytest.mark.parametrize(
    ("kind", "seed", "count", "with_arrays"),
    [
        ("properties.py", 1, 6, False),
        slow("properties.py", 2, 24, False),
        slow("test_it.py", 3, 12, True),
    ],
)
def test_the_verdicts_are_plain_pythons(course, monkeypatch, kind, seed, count, with_arrays):
    monkeypatch.setitem(sys.modules, "provided", module(PROVIDED))
    random, is_suite = Random(seed), kind == "test_it.py"
    programs = [program(random, with_arrays) for _ in range(count)]
    wanted = [in_plain_python(lines, STEPS) for lines in programs]
    tests = ["import steps as here", "import numpy, total" * is_suite]
    for number, lines in enumerate(programs):
        first = "there = total" if is_suite else "there = solution"
        body = "\n    ".join([first, *lines, f"assert seen == {wanted[number]}"])
        tests.append(f"def test_{number}({'solution' * (not is_suite)}):\n    {body}")
    course.only()
    course.visible("exercise.yaml", "title: Programs" + "\nprocess: submission" * is_suite)
    for name, text in ("provided.py", PROVIDED), ("steps.py", STEPS), (kind, "\n".join(tests)):
        course.visible(name, text)
    verdicts = set()
    for mistake in ["", *MISTAKES]:
        answer = f"{STEPS}\n{mistake}"
        pairs = zip(programs, wanted, strict=True)
        plain = ["passed" if in_plain_python(p, answer) == seen else "failed" for p, seen in pairs]
        assert course.verdicts(answer) == plain, mistake
        verdicts |= {*plain}
    assert verdicts == {"passed", "failed"}
