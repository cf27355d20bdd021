import shlex

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from grader.checks.cases.commands import command_for
from grader.checks.outcome import LiteralCall
from grader.course import load_exercise
from grader.distribution.release import students_copy
from grader.exercise.yaml.document import Loader
from grader.exercise.yaml.writing import case_text, one_line, read_value
from grader.storage import write_files

OLD = "- name: Old  # why\n  input: {xs: [9]}\n  expect: 9\n"
NEW = "- name: New\n  input: {xs: [1, 2]}\n  expect: 3\n"


@pytest.fixture
def add(command, solution):
    return lambda line: command("add-case", "total", *shlex.split(line))


def last(course):
    return load_exercise(course.exercise).cases[-1]


def indented(text):
    return "".join(f"  {line}\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", NEW),
        ("# Notes", f"# Notes\n{NEW}"),
        ("[]\n", f"\n{NEW}"),
        (f"# Notes\n{OLD}# The end\n", f"# Notes\n{OLD}# The end\n\n{NEW}"),
        (OLD.rstrip(), f"{OLD}\n{NEW}"),
        (OLD * 2, OLD * 2 + NEW),
        (f"---\n{indented(OLD)}", f"---\n{indented(OLD)}\n{indented(NEW)}"),
        (f"\ufeff{OLD}".replace("\n", "\r\n"), f"\ufeff{OLD}\n{NEW}".replace("\n", "\r\n")),
    ],
)
def test_the_layout_is_kept(course, add, before, after):
    path = course.hidden("cases.yaml", before.encode())
    assert add("--input '{xs: [1, 2]}' --expect 3 --name New").code == 0
    assert path.read_bytes() == after.encode()


@pytest.mark.parametrize(
    "content",
    [b"[{name: A, input: {xs: []}, expect: 0}]", f"{OLD}...\n".encode(), OLD.encode("utf-16")],
)
def test_a_file_that_cannot_be_appended_to_is_left_alone(course, add, content):
    path = course.hidden("cases.yaml", content)
    result = add("--input '{xs: [1, 2]}' --expect 3 --name New")
    assert result.code == 2 and NEW in result.err
    assert path.read_bytes() == content


def test_the_first_case_of_an_exercise(course, add):
    course.only()
    assert add("--input 'xs: [0.1, 0.2]' --expect 0.31 --tolerance 0.02 --visible").code == 0
    case = last(course)
    assert (case.hidden, case.entry.name, case.entry.tolerance) == (False, "Case 1", 0.02)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("--input '{xs: [4]}' --expect 5", "you expect  5\n  reference   4\n"),
        ("--input '{xs: [4]}' --raises KeyError", "raises KeyError\n  reference   4\n"),
        ("--input '{xs: 4}' --expect 4", "reference   raises TypeError"),
        ("--input '{xs: 4}' --from-reference", "If it should, give --raises TypeError"),
    ],
)
def test_a_disagreement_is_refused(course, add, line, shown):
    result = add(line)
    assert result.code == 1 and shown in result.err
    assert last(course).entry.name == "Big"


def test_a_value_from_the_reference_is_recorded_as_such(course, add):
    assert add("--input '{xs: !py \"(4, 5)\"}' --from-reference --why 'A tuple.'").code == 0
    case = last(course)
    assert (case.hidden, case.args, case.entry.expect) == (True, ((4, 5),), 9)
    assert case.entry.why == "A tuple. The expected value was taken from the reference."


def test_none_an_exception_and_any_order(course, solution, add):
    solution("reference.py", "def total(xs):\n    return list(xs) or None\n")
    assert add("--input '{xs: []}' --expect null").code == 0
    assert last(course).entry.expect is None
    assert add("--input '{xs: 1}' --raises TypeError").code == 0
    assert last(course).entry.raises == "TypeError"
    assert add("--input '{xs: [1, 2]}' --expect '[2, 1]' --any-order").code == 0
    assert last(course).entry.any_order


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--input '{xs: [4]}'", "exactly one of"),
        ("--input '{xs: [4]}' --expect 4 --from-reference", "exactly one of"),
        ("--input '[4]' --expect 4", "needs the parameters' names"),
        ("--input '{xs: [4}' --expect 4", "--input can't be read"),
        ("--input '{xs: [4]}' --expect ''", "--expect can't be read: it is empty"),
        ("--input '{x: [4]}' --expect 4", "Did you mean `xs`?"),
        ("--function totl --expect 4", "Did you mean `total`?"),
        ("--input '{xs: [5]}' --expect 5", "already, at exercises/total/cases.yaml, line 3"),
    ],
)
def test_bad_usage(add, line, message):
    result = add(line)
    assert result.code == 2 and message in result.err


def test_a_value_that_no_case_can_hold(solution, add):
    solution("reference.py", "def total(xs):\n    return range(3)\n")
    assert "not a Python literal" in add("--input '{xs: []}' --from-reference").err


def test_without_a_reference(course, add):
    (course.root / "solutions/total/reference.py").unlink()
    assert "Give --expect" in add("--input '{xs: [4]}' --from-reference").err
    assert "no reference to check it" in add("--input '{xs: [4]}' --expect 4").out


def test_no_function_or_several(course, add):
    course.only()
    course.visible("exercise.yaml", "title: T")
    assert "Add `function: NAME`" in add("--expect 1").err
    course.visible("exercise.yaml", "title: T\nfunction: [other, total]")
    assert "Add --function with one of other, total" in add("--expect 1").err
    assert add("--function total --input '{xs: [1]}' --expect 1").code == 0
    assert last(course).function == "total"


def test_the_command_for_an_example(course, solution, command):
    solution("reference.py", "def total(xs, *, sep=''):\n    return sep.join(xs)\n")
    exercise = load_exercise(course.exercise)
    call = LiteralCall("total", repr((("it's", "$HOME\n"),)), "{'sep': '1e3'}")
    line = command_for(exercise, call)
    assert "\n" not in line and command(*shlex.split(line)[1:]).code == 0
    assert last(course).entry.expect == "it's1e3$HOME\n"
    assert command_for(exercise, call, hidden=False).endswith(" --visible")
    assert command_for(exercise, LiteralCall("total", "(1, 2)")) == ""


scalars = st.none() | st.booleans() | st.integers() | st.text() | st.binary()
scalars |= st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    scalars, lambda v: st.lists(v) | st.tuples(v) | st.dictionaries(scalars, v), max_leaves=6
)


@given(values)
@example(["1e3", "no", "0o7", "~", "", "<<", "\ud800", {1}, {"<<": 1}, float("inf"), "a: b #c"])
@example({"long": ["some words " * 30, "line\n" * 30, "\u00a0\u2028"]})
def test_values_are_read_back_as_written(value):
    assert ascii(read_value(one_line(value), "--expect")) == ascii(value)
    assert ascii(yaml.load(case_text({"expect": value}), Loader)) == ascii([{"expect": value}])


def test_a_packages_function_is_held_to_its_parameters(course, solution, add, command):
    course.only("- {name: One, input: {xs: [1]}, expect: 1}")
    course.visible("exercise.yaml", "title: T\nfiles: [shop/]\nfunction: shop.cart.total")
    course.visible("shop/cart.py", "def total(xs):\n    return 0\n")
    solution("shop/cart.py", course.right)
    result = add("--input '{x: [4]}' --expect 4")
    assert result.code == 2 and "shop.cart.total has no parameter `x`" in result.err

    # A copy remembers the parameters that it was released with, and its old cases still load.
    copy = course.root / "copy"
    write_files(students_copy(course.root, self_study=True), copy)
    (copy / "solutions/total/shop/cart.py").write_text("def total(ns):\n    return sum(ns)\n")
    adding = "add-case", "total", "--expect", "4", "--input"
    result = command(*adding, "{xs: [4]}", cwd=copy)
    assert result.code == 2 and "shop.cart.total has no parameter `xs`" in result.err
    assert command(*adding, "{ns: [4]}", cwd=copy).code == 0
