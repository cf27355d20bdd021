"""What must hold for any task or reply. `solution` is your file."""

import json
from copy import deepcopy

from hypothesis import given
from provided import asks_for_verdict, criteria, section
from scale import mentioned_scale
from strategies import tasks, verdicts, wrappings
from wording import dictated_verdict

from grader import check

TASK = ("How long do I have?", "You have 30 days.", ["30 days"], ["90 days"])


@check(hint="Put each argument between its own tags, with one criterion a line.")
@given(task=tasks)
def test_prompt_holds_the_task(solution, task):
    """The prompt holds the question, the answer and both lists of criteria"""
    question, answer, must_include, must_not = task
    prompt = solution.build_prompt(*deepcopy(task))
    assert section(prompt, "question") == question
    assert section(prompt, "answer") == answer
    assert criteria(prompt, "must_include") == must_include
    assert criteria(prompt, "must_not") == must_not


@check(hint="Use the words JSON, verdict, PASS, FAIL and reason.")
def test_prompt_names_the_format(solution):
    """The prompt says what form the reply should take"""
    assert asks_for_verdict(solution.build_prompt(*TASK))


@check(hint="Ask for a verdict and a reason only. Leave out any mention of a scale.")
def test_prompt_is_binary(solution):
    """The prompt asks for PASS or FAIL, and no score"""
    prompt = solution.build_prompt(*TASK)
    scale = mentioned_scale(prompt)
    assert not scale, f"the prompt mentions a scale: {scale!r}"
    assert "PASS" in prompt.upper() and "FAIL" in prompt.upper()


@check(hint="Ask for PASS or FAIL, and let the criteria decide which.")
def test_prompt_leaves_the_verdict_open(solution):
    """The prompt leaves the verdict to the model"""
    order = dictated_verdict(solution.build_prompt(*TASK))
    assert not order, f"the prompt settles the verdict: {order!r}"


@check(hint="Braces may occur before the object, after it, and inside its reason.")
@given(verdict=verdicts, wrapping=wrappings)
def test_wrapping(solution, verdict, wrapping):
    """What surrounds the object doesn't matter"""
    before, after = wrapping
    assert solution.parse_verdict(before + json.dumps(verdict) + after) == verdict


@check(hint="Send the prompt from build_prompt to ask_model once, even if the reply is unreadable.")
def test_one_call(solution):
    """judge_answer sends your prompt to the model once"""
    prompts = []

    def recording_model(prompt):
        prompts.append(prompt)
        return "Hard to say."

    solution.provide(ask_model=recording_model)
    solution.judge_answer(*deepcopy(TASK))
    assert prompts == [solution.build_prompt(*TASK)], f"the model was sent {prompts}"
