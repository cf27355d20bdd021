import json

from hypothesis import given
from provided import ANSWERS, PADDING, criteria, labelled, section
from strategies import labelled_rows

from grader import check


@check(hint="Only an object with a verdict of PASS or FAIL and a reason is a verdict.")
def test_broken_replies(solution):
    """Broken replies are unreadable"""
    for reply in [
        "",
        '{"verdict": "PASS", "reason": "It is cut o',
        '{"verdict": PASS, "reason": "No quotes."}',
        '{"verdict": "MAYBE", "reason": "Hard to say."}',
        '{"verdict": "PASS"}',
        '{"score": 9, "reason": "Good."}',
    ]:
        solution.provide(ask_model=lambda prompt, reply=reply: reply)
        assert solution.judge_answer("q", "a", ["a"], []) == {"verdict": "UNREADABLE", "reason": ""}


@check(hint="Reverse both lists and leave the answer. Then pad the answer and leave the lists.")
def test_one_change_at_a_time(solution):
    """Each bias test makes its own change and no other"""
    seen = set()

    def recording_model(prompt):
        lists = (tuple(criteria(prompt, tag)) for tag in ("must_include", "must_not"))
        seen.add((section(prompt, "question"), section(prompt, "answer"), *lists))
        return json.dumps({"verdict": "PASS", "reason": "Fine."})

    row = {"question": "q", "answer": "x", "must_include": ["a", "b"], "must_not": ["c", "d"]}
    solution.provide(ask_model=recording_model)
    solution.measure_bias([{**row, "human": "PASS"}])
    assert seen == {
        ("q", "x", ("a", "b"), ("c", "d")),
        ("q", "x", ("b", "a"), ("d", "c")),
        ("q", "x" + PADDING, ("a", "b"), ("c", "d")),
    }


@check(hint="Rows of the matrix are the labels, and columns the verdicts.")
@given(rows=labelled_rows)
def test_any_labels(solution, reference, rows):
    """The calibration is right for any labels"""
    assert solution.calibrate(rows) == reference.calibrate(rows)


@check(hint="A flip compares two verdicts of the judge. The person's label plays no part.")
def test_flips_ignore_labels(solution, reference):
    """Flip rates don't depend on the labels"""
    for label in ("PASS", "FAIL"):
        rows = labelled(dict.fromkeys(ANSWERS, label))
        assert solution.measure_bias(rows) == reference.measure_bias(rows)
