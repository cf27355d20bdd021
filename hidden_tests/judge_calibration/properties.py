from copy import deepcopy

from hypothesis import given
from strategies import rows_for, same, three_labels, two_labels

from grader import check


@check(hint="Follow the README's formula, over every label in the lists.")
@given(labels=three_labels)
def test_kappa(solution, reference, labels):
    """Kappa is right for any labels"""
    assert same(solution.cohens_kappa(*deepcopy(labels)), reference.cohens_kappa(*labels))


@check(hint="Compare each row's label with the verdict that judge gives for that row.")
@given(labels=two_labels)
def test_any_judge(solution, reference, labels):
    """The report is right for any judge"""
    human, judged = labels
    rows = rows_for(human)
    verdicts = {row["answer"]: verdict for row, verdict in zip(rows, judged, strict=True)}
    for module in (solution, reference):
        module.provide(judge=lambda question, answer: verdicts[answer])
    got, wanted = solution.calibrate(deepcopy(rows)), reference.calibrate(rows)
    assert got["matrix"] == wanted["matrix"]
    assert got["trusted"] == wanted["trusted"]
    # A figure that ends in 5 may round either way, depending on the order of the arithmetic.
    assert same(got["kappa"], wanted["kappa"], within=0.0011)
