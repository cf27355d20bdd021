"""`rule` cases and `forbid`, from an exercise's files to the report."""

import json
from pathlib import Path

import pytest
from support.site import notebook

from grader import grade
from grader.course import load_exercise
from grader.errors import ExerciseError

CASES = """
- {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6}
- {name: No numbers, input: {xs: []}, expect: 0}
"""
RECURSES = "{function: total, require: [recursion]}"
NO_LOOPS = "{function: total, forbid: [for, while, sum]}"
RECURSIVE = "def total(xs):\n    return xs[0] + total(xs[1:]) if xs else 0\n"
LOOPING = "def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n    return n\n"


def with_rules(course, *rules, cases=CASES):
    entries = [
        f"- {{name: Rule {n}, rule: {rule}, points: 2, hint: Think}}\n"
        for n, rule in enumerate(rules, 1)
    ]
    course.only(cases + "".join(entries))


def rules_in(report):
    return [check for check in report.checks if check.kind == "rule"]


def test_a_broken_rule_costs_its_own_points_and_names_the_line(course):
    with_rules(course, RECURSES, NO_LOOPS)
    assert course.grade(RECURSIVE).score == 6
    report = course.grade(LOOPING)
    recursion, loops = rules_in(report)
    assert (report.score, report.max_score) == (2, 6)
    assert recursion.message == "`total` must use recursion."
    assert loops.shown_hint == "Think"
    assert loops.message == "`total` must not use `for`."
    assert [(at.place, at.code) for at in loops.detail.traceback] == [("line 3", "for x in xs:")]


def test_wrong_work_can_keep_a_rule(course):
    with_rules(course, RECURSES, NO_LOOPS)
    assert course.verdicts(RECURSIVE.replace("else 0", "else 1")) == [
        *["failed"] * 2,
        *["passed"] * 2,
    ]


def test_a_recursion_that_is_never_reached(course):
    with_rules(course, RECURSES)
    fake = "def total(xs):\n    if xs is None:\n        return total([])\n    return sum(xs)"
    [rule] = rules_in(course.grade(fake))
    assert rule.message.endswith("but `total([1, 2, 3])` never reaches the recursive call.")
    course.only()
    course.hidden("cases.yaml", f"{CASES}- {{name: Recurses, rule: {RECURSES}}}")
    [rule] = rules_in(course.grade(fake))
    assert (rule.verdict, rule.message, rule.detail) == ("failed", "", None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "def total(xs):\n    h = len(xs) // 2\n"
        "    return total(xs[:h]) + total(xs[h:]) if h > 16 else sum(xs)",
        "from functools import cache\n@cache\ndef go(t): return t[0] + go(t[1:]) if t else 0\n"
        "def total(xs): return go(tuple(xs[:3]))\nprint(total([1, 2, 3]))",
        "def total(xs):\n"
        "    return (lambda f: f(f, xs))(lambda f, t: t[0] + f(f, t[1:]) if t else 0)",
        "def go(xs, n): return (lambda: go(xs[1:], n + xs[0])) if xs else n\n"
        "def total(xs):\n    r = go(xs, 0)\n    while callable(r): r = r()\n    return r",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "def go(xs): return xs[0] + go(xs[1:]) if xs else 0\n"
        "def total(xs): return ThreadPoolExecutor(1).submit(go, xs).result()",
        "def total(xs):\n"  # the larger input would take it for ever
        "    return sum(xs) if len(xs) < 20 else xs[0] + max(total(xs[1:]), total(xs[1:]))",
        RECURSIVE + "while True: pass",
    ],
)
def test_real_recursion_that_is_hard_to_see(course, source):
    course.configure("limits: {seconds: 0.3}")
    with_rules(course, RECURSES)
    assert course.verdicts(source) == ["passed"] * 3


@pytest.mark.parametrize(
    "stub",
    [
        "def total(xs):\n    raise NotImplementedError",
        "def total(xs):\n    n = len(xs) * 0\n    # your code here\n    return n",
    ],
)
def test_the_stub_earns_nothing(course, stub):
    with_rules(course, NO_LOOPS, "{forbid: sorted}")
    course.visible("total.py", stub)
    for report in (grade(course.exercise), course.grade(f"# Ada\n{stub}\nprint(1)")):
        assert [rule.score for rule in rules_in(report)] == [0, 0]


def test_an_answer_in_the_stubs_own_file_earns_all(course):
    with_rules(course, RECURSES, NO_LOOPS)
    course.visible("total.py", RECURSIVE)
    assert grade(course.exercise).score == 6


def test_a_comprehension_in_place_of_a_loop(course):
    with_rules(course, "{require: list comprehension, forbid: for}")
    assert course.grade("def total(xs): return sum([x for x in xs])").passed
    assert not course.grade(LOOPING.replace("in xs", "in [x for x in xs]")).passed


def test_a_notebook_is_told_by_its_cells(course):
    with_rules(course, NO_LOOPS)
    assert course.grade(
        notebook(LOOPING, RECURSIVE, "total([1]) == sum([1])"), "total.ipynb"
    ).passed
    [rule] = rules_in(course.grade(notebook(RECURSIVE, LOOPING), "total.ipynb"))
    assert rule.detail.traceback[0].place == "cell 2, line 3"


def test_a_helper_counts_unless_it_is_the_authors(course):
    with_rules(course, NO_LOOPS)
    course.visible("README.md", "You may import `tools`.")
    course.visible("tools.py", LOOPING)
    answer = "import tools\ndef total(xs): return tools.total(xs)"
    assert course.grade(answer, "total.py").passed
    course.write("handed_in/tools.py", "def total(xs): return sum(xs)")
    [rule] = rules_in(course.grade(answer, "total.py"))
    assert rule.detail.traceback[0].place == "tools.py, line 1"


def test_a_script_stays_a_script(course):
    course.visible("exercise.yaml", "title: Total")
    with_rules(course, "{forbid: sum}", cases="- {name: Adds, run: {stdin: 1 2}, prints: 3}\n")
    script = "sum = 0\nfor word in input().split():\n    sum += int(word)\nprint(sum)"
    report = course.grade(script)
    assert report.passed and not report.notes
    guarded = "if __name__ == '__main__':\n    print(sum(map(int, input().split())))"
    assert course.verdicts(guarded) == ["passed", "failed"]


@pytest.mark.parametrize(
    ("file", "check"),
    [
        ("cases.yaml", "- {name: Twice, doctest: '>>> twice(xs := [1])'}"),
        ("properties.py", "def use(m): m.twice([1])\ndef test_it(solution): use(solution)"),
        ("test_it.py", "from total import *\ndef test_it(): xs = [1]; twice(xs)"),
        ("test_it.py", "from total import twice\ndef test_it(): twice([1])"),
        ("properties.py", "def test_it(solution): solution.twice([1])"),
    ],
)
def test_forbid_covers_whatever_a_check_calls(course, file, check):
    course.configure("forbid: sorted")
    course.hidden(file, check)
    course.reference(f"{course.right}def twice(xs): ...")
    source = f"{course.right}def twice(xs): sorted(xs)\ndef test_it(): sorted([])\n"
    source += "test_it()\nxs = sorted([])"
    assert course.grade(source).notes == ["This exercise forbids `sorted`, used at line 3."]


@pytest.mark.parametrize(
    ("word", "remedy"),
    [
        ("sort", "Write `.sort`."),
        ("sqrt", "Write `math.sqrt`."),
        ("sortd", "Write `sorted`."),
        ("sorted()", "Write `sorted`."),
        (".sort()", "Write `.sort`."),
        (".sorted", "Write `sorted` or `.sort`."),
        ("list.sort", "Write `.sort`,"),
        ("np.sum", "Write `numpy.sum`."),
        ("math.sqroot", "Did you mean `sqrt`?"),
        ("import math", "Write `math`."),
        ("loops", "Write `loop`."),
        ("for loop", "Write `for`."),
        ("For", "Write `for`."),
        ("elif", "Write `if`."),
        ("for, while", "Write a list: [for, while]."),
        ("def", "or one of: recursion,"),
        ("", "or one of: recursion,"),
        ("xs", "or one of: recursion,"),
    ],
)
def test_a_word_with_no_effect_is_refused(course, word, remedy):
    words = json.dumps([word])
    with_rules(course, f"{{require: {words}}}", f"{{forbid: [eval, {words[1:]}}}")
    course.configure("")
    with pytest.raises(ExerciseError) as in_rules:
        load_exercise(course.exercise)
    with_rules(course)
    course.configure(f"forbid: {words}")
    with pytest.raises(ExerciseError) as in_settings:
        load_exercise(course.exercise)
    assert str(in_rules.value).count(remedy) == 2
    assert remedy in str(in_settings.value) and "exercise.yaml" in str(in_settings.value)


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("{function: total}", "asks for nothing"),
        ("{function: totl, forbid: for}", "Did you mean `total`?"),
        ("{function: total, forbid: total}", "Write `recursion`."),
        ("{require: while, forbid: loop}", "this rule forbids it"),
        ("{require: math.sqrt}", "exercise.yaml forbids it"),
        ("{forbids: for}", "Did you mean `forbid`?"),
    ],
)
def test_a_rule_with_no_use_is_refused(course, rule, problem):
    course.configure("forbid: [math, scipy, .sort_values, heapq.merge, '**']")
    with_rules(course, rule)
    with pytest.raises(ExerciseError) as raised:
        load_exercise(course.exercise)
    assert problem in str(raised.value) and len(str(raised.value).splitlines()) == 1


def test_a_rule_that_the_reference_breaks_gives_no_score(course):
    with_rules(course, NO_LOOPS)
    course.reference()
    with pytest.raises(ExerciseError, match="must not use `sum`"):
        course.grade(LOOPING)


@pytest.mark.slow
def test_a_copy_forbids_what_the_course_does(course, command, tmp_path):
    course.configure("forbid: sorted")
    course.reference(f"{course.right}def twice(xs): return 'secret'")
    check = "def test_it(solution): assert getattr(solution, 'twice')([]).strip() == 'secret'"
    course.hidden("properties.py", check)
    command("release", tmp_path / "copy")
    copy = tmp_path / "copy/exercises/total"
    assert "secret" not in (copy / ".release.json").read_text()
    (copy / "scratch.py").write_text("import total\ntotal.strip([])")
    for function, is_forbidden in (("twice", True), ("strip", False)):
        (copy / "total.py").write_text(source := f"{course.right}def {function}(xs): sorted(xs)")
        for report in (grade(copy), course.grade(source)):
            assert (report.score == 0) == is_forbidden


@pytest.mark.slow
def test_verify_and_release(course, command, tmp_path):
    with_rules(course, RECURSES)
    course.hidden("cases.yaml", "- {name: By hand, rule: {function: total, forbid: math.fsum}}")
    course.visible("total.py", "def total(xs):\n    return -len(xs) - 1")
    course.visible("README.md", "Add up.")
    course.reference(RECURSIVE)
    course.write("solutions/total/mistakes/loops.py", f'"""Let it call itself."""\n{LOOPING}')
    [found] = json.loads(command("verify", "--json").out)["exercises"]
    assert (found["status"], found["warnings"], found["stub"]["score"]) == ("verified", [], 0)

    report = course.grade("import math\ndef total(xs):\n    return math.fsum(xs)")
    assert report.checks[-1].verdict == "failed" and "fsum" not in repr(report)

    copy = tmp_path / "copy"
    command("release", copy)
    assert not any(b"fsum" in path.read_bytes() for path in copy.rglob("*") if path.is_file())
    assert grade(copy / "exercises/total").score == 0
    (copy / "exercises/total/total.py").write_text(LOOPING)
    assert grade(copy / "exercises/total").diagnosis == "Let it call itself."


@pytest.mark.slow
def test_the_recipe_for_style_and_types(course):
    page = (Path(__file__).parents[2] / "docs/write/kinds/rules.md").read_text(encoding="utf-8")
    recipe = page.split("```python\n")[1].split("```")[0]
    right = "def power(x: int, n: int) -> int:\n    return int(x**n)\n"
    course.write("exercises/power/exercise.yaml", "title: Power\nfunction: power")
    course.write("exercises/power/power.py", right.replace("int(x**n)", "0"))
    course.write("exercises/power/rubric.py", recipe)
    course.write("solutions/power/reference.py", right)
    exercise = course.root / "exercises/power"
    assert grade(exercise).score == 0
    untidy = course.write("untidy.py", f"import os  # noqa\n{right.replace('-> int', '-> str')}")
    style, types = grade(exercise, untidy).checks  # and it has had the reference pass both
    assert (style.verdict, types.verdict) == ("failed", "failed")
    assert "power.py:1:8: F401" in style.message
    assert "power.py:3: error: Incompatible return value" in types.message


def test_a_rule_that_the_reference_breaks_names_its_line(course):
    course.only("- {name: No sum, rule: {function: total, forbid: [sum]}}")
    course.reference()
    with pytest.raises(ExerciseError, match="The reference fails it at line 2"):
        course.grade("def total(numbers): return sum(numbers)")
