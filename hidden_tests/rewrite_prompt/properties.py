from grader import check

CULPRITS = {
    7: "label",  # no receipt, as in case 14, which is labelled FAIL
    11: "judge",  # it finds "30 days" in an answer that denies them
}


@check(points=2, hint="Hold each answer against the three criteria yourself. Who was right?")
def test_blame(solution):
    """Each disagreement is put down to the one who made the mistake"""
    assert isinstance(solution.BLAME, dict), "BLAME should be a dict."
    blame = {number: str(culprit).strip().lower() for number, culprit in solution.BLAME.items()}
    assert blame == CULPRITS
