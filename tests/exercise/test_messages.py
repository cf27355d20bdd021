"""What students and authors are told."""

import pytest

from grader import ExerciseError, UsageError, grade
from grader.values.compare import difference
from grader.values.show import highlight


@pytest.mark.parametrize(
    "expected, actual, said",
    [
        ("a" * 200, "a" * 150 + "b" * 50, "differs at position 150: expected 'a', but got 'b'"),
        ("a b", "a\xa0b", "Expected 'a b', but got 'a\\xa0b'"),
        (6, "6", "Expected 6 (int), but got '6' (str)"),
        ([1], (1,), "(list), but got (1,) (tuple)"),
        ({"k": [1, 2]}, {"k": [1, 3]}, "At ['k'][1]: expected 2, but got 3"),
        ({"k": 1}, {"K": 1}, "key 'k' is missing"),
        ({}, {"k": 1}, "key 'k' is not expected"),
        ([1], [1, 2], "length of 1, but got 2"),
        ({1, 2}, {1, 3}, "item 2 is missing"),
        (10**12, 10**12 + 1, "but got 1000000000001"),
        (0.3, 0.300001, "but got 0.300001"),
        (1.0, 10**5000, "too many digits"),
    ],
    ids=range(12),
)
def test_the_first_difference(expected, actual, said):
    assert said in str(difference(expected, actual))


def test_tolerance_and_order():
    assert not difference([0.3], [0.4], tolerance=0.1)
    assert difference([0.3], [0.41], tolerance=0.1)
    assert not difference([[1], 0.3, "a"], ["a", 0.1 + 0.2, [1]], any_order=True)
    assert difference([1, 1, 2], [1, 2, 2], any_order=True)


def test_long_values_are_cut_around_the_difference():
    expected, actual = highlight({"k": "a" * 900}, {"k": "a" * 500 + "b" + "a" * 399}, ("k",))
    assert (expected.marked[0], actual.marked[0]) == ("a", "b")
    assert expected.before == actual.before and len(str(actual)) < 300


@pytest.mark.parametrize(
    "source, said",
    [
        ("def total(xs):\n    return (\n", "line 2: SyntaxError"),
        ("", "Your file is empty"),
        ("def totl(xs): return sum(xs)", "It has `totl`"),
    ],
)
def test_a_fault_of_the_file_is_said_once(course, source, said):
    report = course.grade(source)
    [note] = report.notes
    assert said in note
    assert {(check.verdict, check.detail) for check in report.checks} == {("error", None)}


def test_a_function_that_is_not_written_yet(course):
    source = "def total(xs): raise NotImplementedError"
    assert "isn't written yet" in course.grade(source).checks[0].message


def test_a_missing_return(course):
    assert "`return` missing" in course.grade("def total(xs): sum(xs)").checks[0].message


def test_points_add_up_exactly(course):
    case = "- {name: A, input: {xs: [1]}, expect: 1, points: %s}\n"
    course.only(case % 0.1 * 10 + case % 0)
    report = course.grade(course.right)
    assert repr((report.score, report.max_score)) == "(1, 1)"


@pytest.mark.parametrize(
    "raised, verdict",
    [("raise Mine", "passed"), ("raise KeyError", "error"), ("return 0", "failed")],
)
def test_raises_accepts_subclasses(course, raised, verdict):
    course.only("- {name: Empty, input: {xs: !py 'set()'}, raises: ValueError}")
    assert course.verdicts(f"class Mine(ValueError): pass\ndef total(xs): {raised}") == [verdict]


@pytest.mark.parametrize(
    "file, text, said",
    [
        (
            "exercise.yaml",
            "title: T\nfuncton: total",
            "line 2: unknown key `functon`. Did you mean `function`",
        ),
        ("exercise.yaml", "title: T\ntitle: U", "line 2: `title` is given twice"),
        ("exercise.yaml", "function: total", "line 1: `title` is missing"),
        ("exercise.yaml", "", "line 1: expected `key: value`"),
        ("exercise.yaml", "title: T\nlimits:\n  seconds: -1", "line 3: `seconds` can't be -1"),
        ("exercise.yaml", "title: T", "Add `function: NAME`"),
        ("exercise.yaml", "title: T\nfunction: [a, b]", "add `function:` with one of a, b"),
        ("exercise.yaml", "title: T\ndata: absent.csv", "`absent.csv` doesn't exist"),
        ("exercise.yaml", "title: T\ndata: ../../hidden_tests", "inside the exercise"),
        ("exercise.yaml", "title: café".encode("cp1252"), "Save the file as UTF-8"),
        ("cases.yaml", "- name: A\n\tinput: {}", "line 2: YAML doesn't allow a tab"),
        (
            "cases.yaml",
            "- name: A\n  input: {x: []}\n  expect: 0",
            "line 2: total has no parameter `x`. Did you mean `xs`",
        ),
        ("cases.yaml", "- {name: A, expect: 0}", "needs `xs`"),
        ("cases.yaml", "- {name: A, input: {xs: []}}", "needs `expect` or `raises`"),
        ("cases.yaml", "- {name: A, input: {xs: [], xs: []}}", "`xs` is given twice"),
        ("cases.yaml", "- {name: A, function: totl, expect: 0}", "Did you mean `total`"),
        ("cases.yaml", "- {name: A, expect: !py 'print(1)'}", "!py takes a Python literal"),
        (
            "cases.yaml",
            "- {name: A, input: &x {xs: *x}, expect: 0}",
            "line 1: this value holds itself",
        ),
        (
            "cases.yaml",
            "- {name: A, input: {xs: []}, expect: 0, compare: near}",
            "no comparison `near`",
        ),
        ("cases.yaml", "- name: A: b", "quote text"),
        ("cases.yaml", "name: A", "expected a list"),
        ("cases.yaml", "- name:\xa0A\n  expect: 0", "line 1: YAML takes a no-break space for text"),
        ("cases.yaml", "```yaml\n- name: A\n```", "Remove the ``` lines"),
        ("cases.yaml", "- name: A\n  expect:", "line 2: `expect` is empty"),
        ("provided.py", "def (", "provided.py can't be read"),
        ("provided.py", "1 / 0", "provided.py raised ZeroDivisionError"),
        ("properties.py", "x = 1\nimport absent", "properties.py, line 2: ModuleNotFoundError"),
        ("properties.py", "import total", "Take `solution` as a parameter"),
        ("properties.py", "def test_it(solution, xs): pass", "nothing supplies `xs`"),
        ("properties.py", "def test_it(reference): pass", "Add solutions/total/reference.py"),
        ("properties.py", "async def test_it(solution): pass", "would never run"),
        ("properties.py", "def test_it(solution): oops", "line 1: NameError"),
        ("properties.py", "def test_it(solution): solution.provide(f=1)", "in provided.py"),
    ],
)
def test_an_authors_error_names_file_line_and_remedy(course, file, text, said):
    course.visible(file, text)
    with pytest.raises(ExerciseError) as caught:
        course.grade(course.right)
    assert said in str(caught.value)


def test_all_errors_come_in_one_run(course):
    course.visible("cases.yaml", "- {nme: A}\n- {name: B, expct: 1}")
    course.hidden("cases.yaml", "- {name: C}")
    with pytest.raises(ExerciseError) as caught:
        course.grade(course.right)
    assert len(str(caught.value).splitlines()) == 3


def test_an_exercise_needs_a_check(course):
    course.only()
    with pytest.raises(ExerciseError, match="has no checks"):
        course.grade(course.right)


def test_the_student_may_rename_parameters_in_the_stub(course):
    course.visible("total.py", "def total(numbers):\n    return sum(numbers)")
    assert grade(course.exercise).passed


def test_inputs_go_by_the_stubs_order(course):
    course.visible("total.py", "def total(a, b, c=0, d=0, *, e): ...")
    course.only("- {name: A, input: {e: 5, d: 4, b: 2, a: 1}, expect: [1, 2, 4, 5]}")
    assert course.grade("def total(x, y, c=0, d=0, *, e): return [x, y, d, e]").passed


def test_bad_usage(course):
    with pytest.raises(UsageError, match=r"absent\.py can't be read"):
        grade(course.exercise, course.root / "absent.py")
    with pytest.raises(UsageError, match="no exercise at"):
        grade(course.root / "absent")
    with pytest.raises(UsageError, match="larger than 1 MB"):
        course.grade("#" * 2**21)


def test_two_matching_mistakes_give_no_diagnosis(course):
    wrong = "def total(xs): return sum(xs[1:])"
    course.write("solutions/total/mistakes/first.py", f'"""You skip the first."""\n{wrong}')
    assert course.grade(wrong).diagnosis == "You skip the first."
    assert course.grade("def total(xs): return sum(xs[:-1])").diagnosis is None
    course.write("solutions/total/mistakes/twin.py", f'"""Another."""\n{wrong}')
    assert course.grade(wrong).diagnosis is None
