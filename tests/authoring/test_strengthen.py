import json
import shlex

import pytest

from grader import assert_agrees, order_matters
from grader.authoring.inputs.subjects import Trial
from grader.authoring.inputs.trials import TrialReply
from grader.authoring.strengthen.covering import fewest
from grader.authoring.strengthen.disputes import Jury
from grader.authoring.verify.kinds.cases import thin_cover
from grader.course import load_exercise


def files_of(course):
    return {path: path.read_bytes() for path in course.root.rglob("*.*") if path.is_file()}


def hand_in(course, **sources):
    for kind, (source, students) in sources.items():
        for number in range(students):
            course.write(f"../class/{kind}{number}.py", f"{source}\n# {number}\n")
    return str(course.root.parent / "class")


@pytest.mark.slow
def test_verify_calls_a_few_cases_weak_and_finds_a_case_without_a_property(
    course, command, solution, verified
):
    solution("reference.py", "def total(xs):\n    return sum(x for x in xs if x != 8)\n")
    found = verified()
    assert (
        "`total` has only 3 cases" in found.advice[0]
        and "grade strengthen total" in found.advice[0]
    )
    [witness, *_] = witnesses = [survivor["witness"] for survivor in found.mutants["survivors"]]
    assert all(witnesses) and witness["call"] in ("total([7])", "total([8])", "total([9])")
    assert command(*shlex.split(witness["command"])[1:]).code == 0


@pytest.mark.slow
def test_with_no_class_it_adds_cases_and_a_property_only_when_told(course, command, solution):
    solution("reference.py", "def total(xs):\n    return sum(x for x in xs if x != 8)\n")
    before = files_of(course)
    assert "Nothing was changed" in command("strengthen", "total").out
    assert files_of(course) == before
    assert command("strengthen", "total", "--write").code == 0
    [found] = json.loads(command("verify", "total", "--json").out)["exercises"]
    assert (found["status"], found["advice"]) == ("verified", [])
    assert "There is nothing to add." in command("strengthen", "total", "--write").out


@pytest.mark.slow
def test_a_class_gets_the_fewest_cases_and_none_for_a_dispute(course, command, solution):
    short = "def total(xs): return sum(xs[:4])"
    unclear = "def total(xs): return sum(xs) if xs else None"
    download = hand_in(
        course,
        right=(course.right, 4),
        unclear=(unclear, 4),
        short=(short, 2),
        failing=("def total(xs): return 0", 1),
    )
    out = command("strengthen", "total", download, "--write", "--jobs=1").out
    added, apart = out.split("Never added")
    assert "Of 11 students, 10 passed every check.\n1 new case would catch 2 of them" in added
    assert "total([0, 0, 0, 0, 1])  ->  1\n    catches 2 students: short0, short1" in added
    assert "total([])\n    the reference: 0\n    4 of 8 disagree, most often: None" in apart
    assert course.verdicts(unclear) == ["passed"] * 4
    assert course.verdicts(short) == ["passed"] * 3 + ["failed"]


@pytest.mark.slow
def test_students_code_is_confined_and_may_hang(course, command, solution):
    secret = str(course.root / "solutions/total/reference.py")
    spy = f"def total(xs): return sum(xs) if xs else open({secret!r}).read()"
    hanging = "def total(xs):\n    while len(xs) == 4: pass\n    return sum(xs)"
    course.configure("limits: {seconds: 0.3}\nforbid: [eval]")
    download = hand_in(course, right=(course.right, 3), spy=(spy, 1), hanging=(hanging, 1))
    out = command("strengthen", "total", download, "--jobs=1").out
    assert "1 student: spy0" in out and "1 student: hanging0" in out and "def total" not in out


def test_a_property_that_names_the_function_ends_the_advice(course):
    assert [*thin_cover(load_exercise(course.exercise))]
    course.hidden("properties.py", "def test_none(solution):\n    assert solution.total([]) == 0\n")
    assert not [*thin_cover(load_exercise(course.exercise))]


def test_it_says_what_it_needs(course, command):
    assert "reference.py first" in command("strengthen", "total").err
    course.reference()
    course.only()
    assert "no cases whose input can be varied" in command("strengthen", "total").err


def test_the_fewest_and_then_the_smallest_inputs_are_chosen():
    a, b, c, big, bigger = (Trial("f", "1" * size) for size in range(1, 6))
    catches = {a: {"x"}, b: {"y"}, c: {"w"}, big: {"x", "y", "z"}, bigger: {"x", "y", "w"}}
    assert fewest(catches) == [big, c]


@pytest.mark.parametrize(
    ("against", "voters", "is_added"), [(1, 20, True), (5, 20, False), (1, 5, False)]
)
def test_only_a_large_and_agreed_class_vouches_for_a_new_kind_of_input(against, voters, is_added):
    trial = Trial("f", "[1, 1]")
    jury = Jury(
        {f"s{n}": {trial: TrialReply("value", "0")} if n < against else {} for n in range(voters)}
    )
    jury.hear_doubtful([trial])
    assert (trial in jury.accepted) == is_added


def test_assert_agrees_asks_only_what_the_reference_answers():
    assert_agrees(lambda xs: xs.pop() + 1e-12, lambda xs: xs.pop(), [1, 2])
    assert_agrees(len, max, [])
    assert_agrees(min, max, [], raises=["ValueError"])
    assert_agrees(len, lambda xs: None, [], skip_none=True)
    for solution, reference, options in [
        (len, lambda xs: int("x"), {"raises": ["ValueError"]}),
        (tuple, list, {}),
        (sorted, list.sort, {"in_place": True}),
    ]:
        with pytest.raises(AssertionError):
            assert_agrees(solution, reference, [2, 1], **options)


def test_order_matters_only_in_a_tie():
    def longest(words):
        return max(words, key=len)

    assert order_matters(longest, ["ab", "c", "de", "ab"]) and not order_matters(
        longest, ["ab", "c"]
    )
