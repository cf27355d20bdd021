"""The form of your answers. Whether they are right is checked by hidden tests."""

from grader import check


@check(points=0)
def test_form(solution):
    """Each question has one letter from a to d"""
    answers = solution.ANSWERS
    assert isinstance(answers, dict), "ANSWERS should be a dict from 1, 2 and 3 to letters"
    for number in (1, 2, 3):
        letter = str(answers.get(number)).strip().lower()
        assert letter in ("a", "b", "c", "d"), f"question {number} has {answers.get(number)!r}"
