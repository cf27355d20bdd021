"""A known mistake is named only for a submission that behaves like it beyond the checks."""

import json
import shutil
from pathlib import Path
from random import Random

import msgspec
import pytest

from grader import grade
from grader.checks.probes import CallProbes
from grader.checks.variations import Variations
from grader.course import load_exercise
from grader.distribution.manifest import manifest_of
from grader.engine.explain import ExplainOptions
from grader.engine.explain.diagnosis import hint_of
from grader.engine.explain.prober import Prober
from grader.local import open_grader
from grader.submission import Submission
from grader.values import wire

ROOT = Path(__file__).parents[2]
HINT = "You take only the last number."


def total(body):
    return f"def total(xs):\n    {body}\n"


def mistake(course, name, body, hint=HINT):
    course.write(f"solutions/total/mistakes/{name}.py", f'"""{hint}"""\n{total(body)}')


def copy_of(folder, root):
    """The students' copy of one exercise."""
    copy = shutil.copytree(folder, root / "exercises" / folder.name)
    with open_grader(load_exercise(folder)) as grader:
        (copy / ".release.json").write_bytes(msgspec.json.encode(manifest_of(grader, [])))
    return copy


def diagnoses(folder, *sources):
    with open_grader(load_exercise(folder)) as grader:
        submissions = [Submission("answer.py", source.encode()) for source in sources]
        return [
            grader.grade(one, explaining=ExplainOptions(rerun=False)).report.diagnosis
            for one in submissions
        ]


@pytest.fixture
def last(course):
    """On [1, 2, 3] and [5], the last number is also the largest."""
    course.reference()
    course.hidden("cases.yaml", "- {name: Hidden, input: {xs: [2, 3]}, expect: 5}")
    mistake(course, "last", "return xs[-1]")
    return course


@pytest.fixture(params=["course", "copy"])
def folder(request, last, tmp_path):
    return last.exercise if request.param == "course" else copy_of(last.exercise, tmp_path / "copy")


@pytest.fixture
def trials(monkeypatch):
    """Each submission that is tried on probes."""
    tried, original = [], Prober._ask_in

    def spy(self, children, submission, *rest):
        tried.append(submission)
        return original(self, children, submission, *rest)

    monkeypatch.setattr(Prober, "_ask_in", spy)
    return tried


def test_a_slip_that_only_fails_the_cases_alike_is_not_named(folder):
    slips = ["return max(xs)", "return sorted(xs).pop()", "return xs[2] if xs[1:] else xs[0]"]
    assert diagnoses(folder, *map(total, slips)) == [None, None, None]


def test_the_same_mistake_in_other_words_is_named(folder):
    others = ["return xs.pop()", "for x in xs: s = 0; s += x\n    return s", "return xs[-1] * 1.0"]
    assert diagnoses(folder, *map(total, others)) == [HINT, HINT, HINT]


def test_probes_tell_apart_mistakes_that_the_checks_do_not(last, tmp_path):
    mistake(last, "largest", "return max(xs)", "You take the largest.")
    sources = total("return xs.pop()"), total("return sorted(xs)[-1]")
    for folder in last.exercise, copy_of(last.exercise, tmp_path / "copy"):
        assert diagnoses(folder, *sources) == [HINT, "You take the largest."]


def test_a_mistake_that_only_a_property_shows_is_confirmed_too(course, tmp_path):
    course.reference()
    course.visible("properties.py", "def test_empty(solution): assert solution.total([]) == 0")
    mistake(course, "empty", "return sum(xs) if xs else None", "Empty.")
    sources = total("return sum(xs) or None"), total("return sum(set(xs)) or None")
    assert diagnoses(copy_of(course.exercise, tmp_path / "copy"), *sources) == ["Empty.", None]


def test_inputs_on_which_right_answers_raise_or_differ_are_no_probes(last):
    last.reference(total("assert len(xs) != 4\n    return sum(xs)"))
    last.write("solutions/total/accepted/short.py", total("return sum(xs[:4])"))
    assert diagnoses(last.exercise, total("return xs[:3][-1]")) == [HINT]


def test_a_passing_run_and_an_unknown_failure_are_not_probed(folder, trials):
    assert diagnoses(folder, total("return sum(xs)"), total("return -1")) == [None, None]
    assert trials == []


def test_a_loop_is_waited_for_once(last, monkeypatch):
    last.configure("limits: {seconds: 0.2}")
    assert diagnoses(last.exercise, total("return xs.pop()")) == [HINT]
    calls, original = [], CallProbes.answer
    monkeypatch.setattr(CallProbes, "answer", lambda *args: calls.append(args) or original(*args))
    loops = total("while xs not in ([1, 2, 3], [5], [2, 3]): pass\n    return xs[-1]")
    assert diagnoses(last.exercise, loops) == [None]
    assert len(calls) == 1


def test_a_top_level_loop_does_not_hide_the_mistake(last):
    last.configure("limits: {seconds: 0.2}")
    assert diagnoses(last.exercise, "while True: pass\n" + total("return xs.pop()")) == [HINT]


@pytest.mark.slow
def test_every_route_gives_the_same_diagnosis(last, command, monkeypatch, tmp_path):
    expected = {"same": HINT, "other": None}
    last.write("class/same.py", total("return xs.pop()"))
    last.write("class/other.py", total("return max(xs)"))
    for cache in "first", "first", "second":
        monkeypatch.setenv("GRADE_CACHE", str(tmp_path / cache))
        alone = {name: grade(last.exercise, last.root / f"class/{name}.py") for name in expected}
        assert {name: report.diagnosis for name, report in alone.items()} == expected
    for _ in "fresh", "stored":
        command("class", "total", "class", "--out", "out", "--allow-unconfined")
        results = {
            path.stem: json.loads(path.read_text()) for path in last.root.glob("out/*/*.json")
        }
        assert {name: result["diagnosis"] for name, result in results.items()} == expected


def released(course):
    with open_grader(load_exercise(course.exercise)) as grader:
        return msgspec.to_builtins(manifest_of(grader, []))


def test_a_copy_holds_no_hidden_input_and_no_single_answer(last):
    hidden = [[a, b] for a in (1, 2, 3) for b in (1, 2, 3)]
    cases = [{"name": str(xs), "input": {"xs": xs}, "expect": sum(xs)} for xs in hidden]
    last.hidden(
        "cases.yaml",
        json.dumps([*cases, {"name": "Big", "input": {"xs": [77001]}, "expect": 77001}]),
    )
    release = released(last)
    inputs = [wire.revive(json.loads(probe))[0][0] for probe in release["probes"]["total"]]
    assert len(inputs) > 50 and not any(xs in hidden for xs in inputs)
    assert {x for xs in inputs for x in xs} == {1, 2, 3, 4, 5}
    [probe_hash] = release["mistakes"][0]["imprints"].values()
    assert (probe_hash["probes"], len(probe_hash["digest"])) == (len(inputs), 3)


def test_a_copy_has_no_imprint_of_a_few_answers(course):
    flags = "{a: true, b: true, c: false}"
    course.only(f"- {{name: Two, input: {flags}, expect: 2}}")
    course.reference("def total(a, b, c): return a + b + c")
    course.write("solutions/total/mistakes/a.py", '"""All three."""\ndef total(a, b, c): return a')
    release = released(course)
    assert (release["probes"], release["mistakes"][0]["imprints"]) == ({}, {})


def test_variations_keep_the_shape_of_the_cases():
    example = {
        "names": ["ann", "bo"],
        "marks": [1, 9],
        "steps": [1, 2, 3, 5, 8, 13, 21],
        "at": (0, "x"),
    }
    variations = Variations([example], Random(0))
    drawn = [variations.draw() for _ in range(200)]
    assert len({str(inputs) for inputs in drawn}) > 150
    for inputs in drawn:
        assert len(inputs["names"]) == len(inputs["marks"]) > 0
        assert set(inputs["names"]) <= {"ann", "bo"}
        assert all(1 <= mark <= 9 for mark in inputs["marks"])
        assert inputs["steps"] == sorted(inputs["steps"])
        assert list(map(type, inputs["at"])) == [int, str]


def test_variations_of_deep_lists_stay_small():
    tree = [1]
    for _ in range(40):
        tree = [tree]
    variations = Variations([{"tree": tree}], Random(0))
    assert max(len(str(variations.draw())) for _ in range(20)) < 25 * len(str({"tree": tree}))


def test_one_small_number_is_varied_too(course):
    course.only("- {name: Three, input: {n: 3}, expect: 27}")
    course.reference("def total(n): return n ** 3")
    course.write("solutions/total/mistakes/a.py", '"""Cube it."""\ndef total(n): return n * n')
    sources = "def total(n): return n ** 2", "def total(n): return n * 3"
    assert diagnoses(course.exercise, *sources) == ["Cube it.", None]


@pytest.mark.slow
def test_giving_up_after_the_first_clause_is_not_a_mistake_about_negation(tmp_path):
    right = (ROOT / "solutions/code_graders/reference.py").read_text()
    early = right.replace("break\n    return False", "break\n        return False")
    crossing = right.replace("break\n", "return False\n")
    copy = copy_of(ROOT / "exercises/code_graders", tmp_path)
    hint = hint_of(ROOT / "solutions/code_graders/mistakes/negation_crosses_clauses.py")
    assert early != right
    assert diagnoses(copy, early, crossing) == [None, hint]


SLOT_FOR_ANSWER = """
from provided import judge

def evaluate_judge(pairs):
    runs = [
        (judge(p["question"], p["a"], p["b"]), judge(p["question"], p["b"], p["a"]), p["human"])
        for p in pairs
    ]
    counts = {
        "raw_agreement": sum(one == human for one, _, human in runs),
        "swap_checked_agreement": sum(one == two == human for one, two, human in runs),
        "position_flip_rate": sum(one != two for one, two, _ in runs),
    }
    return {name: round(count / len(pairs), 3) for name, count in counts.items()}
"""


@pytest.mark.slow
def test_comparing_a_slot_with_the_persons_answer_is_named():
    [hint] = diagnoses(ROOT / "exercises/judge_trust", SLOT_FOR_ANSWER)
    assert hint.startswith("You compare the judge's reply with the person's label")


@pytest.mark.slow
@pytest.mark.parametrize(
    "right, slip",
    [
        (".upper(), text", ".upper, text"),
        ("parse_verdict(ask_model(build_prompt(", "parse_verdict((build_prompt("),
    ],
    ids=["in a function that it calls", "in the function itself"],
)
def test_a_mistake_is_not_named_if_a_check_that_it_fails_is_passed(right, slip, tmp_path):
    """Like a prompt that asks for a score, these slips leave every verdict unreadable."""
    exercise, solutions = (ROOT / top / "structured_verdict" for top in ("exercises", "solutions"))
    reference = (solutions / "reference.py").read_text()
    scale = solutions / "mistakes/asks_for_a_scale.py"
    assert right in reference
    for folder in exercise, copy_of(exercise, tmp_path):
        found = diagnoses(folder, reference.replace(right, slip), scale.read_text())
        assert found == [None, hint_of(scale)]
