import pytest


@pytest.fixture(autouse=True)
def _two_functions(course):
    course.visible(
        "exercise.yaml",
        """
        title: Total
        function: [total, mean]
        hints:
          - {function: total, text: Add them.}
          - {function: mean, text: Divide.}
          - {function: [total], text: Use sum.}
        """,
    )
    course.only(
        """
        - {name: Mean, function: mean, input: {xs: [1, 3]}, expect: 2}
        - {name: Total, function: total, input: {xs: [1, 3]}, expect: 4}
        """
    )


def test_hints_follow_the_failing_function(course, command):
    course.visible("total.py", "def total(xs): return 0\ndef mean(xs): return 0")
    assert command("hint")[1] == "Total\nHint 1 of 3 (total)  Add them.\n"
    course.visible("total.py", "def total(xs): return 4\ndef mean(xs): return 0")
    assert command("hint")[1] == "Total\nHint 1 of 3 (mean)  Divide.\n"
    assert command("hint")[1].endswith("Hint 3 of 3 (total)  Use sum.\n")
    assert command("hint")[1].endswith("There are no more hints.\n")


def test_a_file_that_does_not_load_gets_the_first_hint(course, command):
    course.visible("total.py", "def total(:")
    assert "Add them." in command("hint")[1]


def test_a_hint_for_an_unknown_function_is_the_authors_error(course, command):
    course.only()
    course.configure("hints: [{function: totl, text: Add.}]")
    code, said = command("hint", "total")
    assert code == 2 and "a hint is for `totl`" in said and "Did you mean `total`?" in said
