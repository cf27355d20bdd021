"""What must hold for any labels. `solution` is your file."""

from copy import deepcopy

from hypothesis import given
from strategies import rows_for, same, three_labels, two_labels

from grader import check


@check(hint="Chance multiplies the person's share of a label by the judge's share of it.")
@given(labels=three_labels)
def test_symmetry(solution, labels):
    """Kappa is the same whichever rater comes first"""
    human, judged = labels
    kappa = solution.cohens_kappa(list(human), list(judged))
    assert same(kappa, solution.cohens_kappa(judged, human))


@check(hint='Take the labels from the lists. They are not always "PASS" and "FAIL".')
@given(labels=three_labels)
def test_renaming(solution, labels):
    """Renaming the labels doesn't change kappa"""
    names = {"PASS": "good", "FAIL": "PASS", "UNSURE": "bad"}
    human, judged = ([names[label] for label in rater] for rater in labels)
    assert same(solution.cohens_kappa(*labels), solution.cohens_kappa(human, judged))


@check(hint="Each item adds 1 to one cell: the person's row, the judge's column.")
@given(labels=three_labels)
def test_margins(solution, labels):
    """The matrix's rows add up to the person's counts, and its columns to the judge's"""
    human, judged = labels
    matrix = solution.confusion_matrix(list(human), list(judged))
    for label in sorted({*human, *judged}):
        assert label in matrix, f"{label} has no row"
        assert all(label in row for row in matrix.values()), f"{label} is missing from a row"
        assert sum(matrix[label].values()) == human.count(label), f"the row of {label}"
        assert sum(row[label] for row in matrix.values()) == judged.count(label), "its column"


@check(hint="Trust follows kappa. This check puts another judge in the place of the provided one.")
@given(labels=two_labels)
def test_always_pass(solution, labels):
    """A judge that always says PASS is never trusted"""
    human, _ = labels
    solution.provide(judge=lambda question, answer: "PASS")
    report = solution.calibrate(rows_for(human))
    assert same(report["raw_agreement"], human.count("PASS") / len(human), within=0.001)
    assert same(report["kappa"], 0 if "FAIL" in human else None)
    assert report["trusted"] is False


@check(hint="Ask once for each row and keep the verdicts: a real judge costs money, and can waver.")
@given(labels=two_labels)
def test_judge_calls(solution, labels):
    """The judge is asked about each row once"""
    calls = []

    def recording_judge(question, answer):
        calls.append((question, answer))
        return "FAIL"

    rows = rows_for(labels[0])
    solution.provide(judge=recording_judge)
    solution.calibrate(deepcopy(rows))
    assert sorted(calls) == [(row["question"], row["answer"]) for row in rows], f"asked: {calls}"
