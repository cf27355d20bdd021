"""A check that a right answer fails gives no score, whatever its kind and whatever the cause."""

import pytest

from grader import ExerciseError
from grader.engine import blame

CHECKS = {
    "case": ("cases.yaml", "- {name: It, input: {xs: [1, 2]}, expect: 3}"),
    "variable": ("cases.yaml", "- {name: It, variable: three, expect: 3}"),
    "run": ("cases.yaml", "- {name: It, run: {}, prints: '3'}"),
    "doctest": ("cases.yaml", '- {name: It, doctest: ">>> total([1, 2])\\n3"}'),
    "property": ("properties.py", "def test_it(solution): assert solution.total([1, 2]) == 3"),
    "rubric": ("rubric.py", "def test_it(solution): assert solution.total([1, 2]) == 3"),
    "suite": ("test_it.py", "import total\ndef test_it(): assert total.total([1, 2]) == 3"),
}
ANSWER = "{start}\ndef total(xs): return sum(xs) + zero\nthree = total([1, 2])\nprint(three)\n"
WITH_LIBRARY = ANSWER.format(start="from absent_library import zero")
WITH_FILE = ANSWER.format(start="zero = int(open('zero.txt').read())")
RIGHT, WRONG = ANSWER.format(start="zero = 0"), ANSWER.format(start="zero = 1")


@pytest.mark.parametrize("kind", CHECKS)
def test_a_copy_of_a_reference_that_cannot_run_gets_no_score(course, kind):
    course.only()
    course.hidden(*CHECKS[kind])
    course.reference(WITH_LIBRARY)
    with pytest.raises(ExerciseError, match="`absent_library`, which is not installed"):
        course.grade(WITH_LIBRARY)
    course.reference(RIGHT)
    assert not course.grade(WITH_LIBRARY).score


def test_an_expected_value_that_is_wrong_gives_no_score_and_stays_hidden(course):
    course.reference()
    course.hidden("cases.yaml", "- {name: Slip, input: {xs: [77001]}, expect: 77002}")
    with pytest.raises(ExerciseError, match='"Slip" can\'t be graded') as raised:
        course.grade(course.right)
    assert "7700" not in str(raised.value)


def test_the_reference_is_not_run_for_a_right_answer_and_only_once_for_wrong_ones(
    course, monkeypatch
):
    checks_run, score_alone = [], blame.score_alone

    def counting(*args):
        scores = score_alone(*args)
        checks_run.append(scores.checks_run)
        return scores

    monkeypatch.setattr(blame, "score_alone", counting)
    course.reference("def total(xs): return sum(xs)  # in no other test")
    assert course.grade(course.right).passed and not checks_run
    course.grade("def total(xs): return 5")
    course.grade("def total(xs): return xs[0]")
    assert checks_run == [2, 0]


@pytest.mark.parametrize("with_reference", [True, False])
@pytest.mark.parametrize(
    "rule", ["assert '#' not in source", "assert re.match('def', source).group()"]
)
def test_a_student_who_fails_an_item_that_reads_the_source_is_graded(course, with_reference, rule):
    course.only()
    course.visible(
        "rubric.py",
        f"""
        import re
        from pathlib import Path

        def test_style(solution):
            source = Path(__file__).with_name("total.py").read_text()
            {rule}
        """,
    )
    if with_reference:
        course.reference()
    assert course.verdicts(course.right) == ["passed"]
    assert course.verdicts(f"# a remark\n{course.right}") == ["failed"]


def test_with_no_reference_a_library_of_the_stub_is_the_exercises_to_supply(course):
    assert course.grade(WITH_LIBRARY).score == 0
    course.visible("total.py", "import absent_library\ndef total(xs): ...")
    with pytest.raises(ExerciseError, match="it imports `absent_library`"):
        course.grade(WITH_LIBRARY)
    assert course.grade(WRONG).score == 0


def test_with_no_reference_a_file_of_the_authors_is_the_exercises_to_supply(course):
    assert course.grade(WITH_FILE).score == 0
    course.visible("zero.txt", "0")
    with pytest.raises(ExerciseError, match=r"zero\.txt.* not under `data`"):
        course.grade(WITH_FILE)
    course.configure("data: zero.txt")
    assert course.grade(WITH_FILE).passed


@pytest.mark.slow
def test_students_tests_are_not_failed_for_what_the_reference_lacks(course):
    course.only()
    course.configure("student_tests: test_total.py")
    course.reference("def total(xs):\n    import absent_library\n    return sum(xs)")
    course.write("solutions/total/mistakes/zero.py", '"""Always 0."""\ndef total(xs): return 0')
    tests = "from total import total\ndef test_it(): assert total([1]) == 1"
    course.write("handed_in/test_total.py", tests)
    with pytest.raises(ExerciseError, match="it imports `absent_library`"):
        course.grade(course.right, "total.py")


@pytest.mark.slow
def test_a_class_stops_before_it_grades(room):
    room.write("course/solutions/total/reference.py", WITH_FILE)
    room.hand_in(ada=room.RIGHT, bob=WITH_FILE)
    assert "opens zero.txt" in room.grade(code=2)
    assert not list(room.out.glob("*.csv"))


@pytest.mark.slow
def test_with_no_reference_what_most_of_a_class_lacks_costs_no_marks(room):
    (room.root / "course/solutions/total/reference.py").unlink()
    room.hand_in(ada=WITH_LIBRARY, bob=WITH_LIBRARY)
    assert "`absent_library`" in room.grade(code=2)
    room.hand_in(cy=room.RIGHT)
    room.grade()
    assert room.grades() == {"ada": "0", "bob": "0", "cy": "4"}
    room.hand_in(di=WITH_LIBRARY)
    assert "`absent_library`" in room.grade(code=2)
    assert room.grades() == {"ada": "", "bob": "", "cy": "4", "di": ""}
    room.hand_in(bob=room.RIGHT)
    room.grade()
    assert room.grades()["ada"] == "0"
