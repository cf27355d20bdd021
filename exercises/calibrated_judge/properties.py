"""What must hold for any rows. `solution` is your file."""

import json

from hypothesis import given
from provided import ANSWERS, asks_for_verdict, criteria, section
from strategies import labelled_rows
from wording import dictated_verdict

from grader import check


@check(hint="Put each argument between its tags, with one criterion a line, and ask once.")
def test_prompt(solution):
    """The model is asked once, and is given the question, the answer and the criteria"""
    prompts = []

    def recording_model(prompt):
        prompts.append(prompt)
        return json.dumps({"verdict": "FAIL", "reason": "No."})

    row = ANSWERS[12]
    solution.provide(ask_model=recording_model)
    solution.judge_answer(row["question"], row["answer"], row["must_include"], row["must_not"])
    assert len(prompts) == 1, f"the model was asked {len(prompts)} times"
    for tag in ("question", "answer"):
        assert section(prompts[0], tag) == row[tag], f"<{tag}> in {prompts[0]!r}"
    for tag in ("must_include", "must_not"):
        assert criteria(prompts[0], tag) == row[tag], f"<{tag}> in {prompts[0]!r}"
    assert asks_for_verdict(prompts[0]), "use the words JSON, verdict, PASS, FAIL and reason"


@check(hint="Ask for PASS or FAIL, and let the criteria decide which.")
def test_prompt_leaves_the_verdict_open(solution):
    """The prompt leaves the verdict to the model"""
    prompts = []

    def recording_model(prompt):
        prompts.append(prompt)
        return json.dumps({"verdict": "PASS", "reason": "Fine."})

    solution.provide(ask_model=recording_model)
    solution.judge_answer("How long do I have?", "You have 30 days.", ["30 days"], ["90 days"])
    assert prompts, "the model was not asked"
    order = dictated_verdict(prompts[0])
    assert not order, f"the prompt settles the verdict: {order!r}"


@check(hint="Get every verdict from ask_model: this check puts another model in its place.")
@given(rows=labelled_rows)
def test_always_pass(solution, rows):
    """A model that always says PASS has no kappa above 0, and no flips"""
    solution.provide(ask_model=lambda prompt: json.dumps({"verdict": "PASS", "reason": "Fine."}))
    passes = sum(row["human"] == "PASS" for row in rows)
    report = solution.calibrate(rows)
    assert report["raw_agreement"] == round(passes / len(rows), 3)
    assert report["kappa"] == (None if passes == len(rows) else 0)
    assert solution.measure_bias(rows) == {"position_flip_rate": 0, "verbosity_flip_rate": 0}


@check(hint="An unreadable reply is counted, and is neither a PASS nor a FAIL.")
@given(rows=labelled_rows)
def test_unreadable_model(solution, rows):
    """A model that can't be read gives no figures"""
    solution.provide(ask_model=lambda prompt: "I would say PASS, 9 out of 10.")
    assert solution.calibrate(rows) == {
        "unreadable": len(rows),
        "matrix": {"PASS": {"PASS": 0, "FAIL": 0}, "FAIL": {"PASS": 0, "FAIL": 0}},
        "raw_agreement": None,
        "kappa": None,
    }
