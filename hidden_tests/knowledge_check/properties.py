def letter(solution, number):
    return str(solution.ANSWERS.get(number)).strip().lower()


def test_question_1(solution):
    """Question 1"""
    # A wins 80% when first and 22% when second, so the slot decides.
    assert letter(solution, 1) == "c"


def test_question_2(solution):
    """Question 2"""
    # (0.88 - chance) / (1 - chance) = 0.05 gives chance = 0.874, which needs skewed labels.
    assert letter(solution, 2) == "a"


def test_question_3(solution):
    """Question 3"""
    # A direct comparison is steadier than a scale, and both orders cancel position bias.
    assert letter(solution, 3) == "d"
