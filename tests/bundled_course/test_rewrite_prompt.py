"""The scripted judge of rewrite_prompt reads the ways in which people word each change.

The wordings are model-written and model-labelled.
"""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXERCISE = ROOT / "exercises/rewrite_prompt"
PROVIDED = runpy.run_path(str(EXERCISE / "provided.py"))
judge, read_prompt = PROVIDED["judge"], PROVIDED["read_prompt"]

BINARY = [
    "Reply PASS or FAIL, then give a one-line critique.",
    "answer pass/fail and say why",
    "Don't use a 1-5 scale. Say PASS or FAIL and explain in one sentence.",
    "Instead of a score from 1 to 5, answer PASS or FAIL with a short reason.",
    "Replace the 1\u20135 scale with a binary PASS/FAIL + a required one-line critique.",
    "No scores: PASS or FAIL, plus a brief justification.",
    'Return JSON: {"critique": "...", "verdict": "PASS" | "FAIL"}',
    "Write your reasoning in 1-2 sentences.\nThen output either 'PASS' or 'FAIL'.",
    "Say PASS if the answer is good and FAIL if it is not. Explain your decision.",
    "Always answer PASS or FAIL. Never give a verdict without a reason.",
    "Format:\nVerdict: PASS or FAIL\nCritique: <one line>",
    "Decide whether the answer passes or fails, and give one line of feedback.",
    "Give a **PASS** or **FAIL** verdict rather than a rating out of 5, with a rationale.",
    "Output PASS if it is right, otherwise FAIL. Add a one-line explanation.",
    "Grade each answer PASS or FAIL. Always include a critique.",
    "Use only two labels:\n- PASS: a good answer\n- FAIL: anything else\nJustify the label.",
    (
        "You are a strict grader. Read the customer's question and the answer. Respond "
        "with exactly one word, PASS or FAIL, followed by a one-line critique."
    ),
    (
        "Is this answer acceptable? Respond PASS/FAIL. Then, in one line, tell me what "
        "is wrong or right with it."
    ),
    "Don't give a score, just PASS or FAIL and one sentence explaining why.",
    (
        "First write a one-line critique of the answer, then finish with a verdict of "
        "PASS or FAIL and nothing else."
    ),
    "Output nothing except PASS or FAIL and a reason.",
    (
        "Judge the answer to 'How long do I have to return an order?'. Verdict must be "
        "PASS or FAIL. A one-line critique is required."
    ),
    "Do not rate from 1 to 5 and instead give PASS or FAIL with a critique",
    (
        "For every answer, reply with either PASS or FAIL and a short note on your "
        "reasoning. Keep it brief."
    ),
    "Binary verdict only (PASS, FAIL). No 1-5 ratings. One-line critique required.",
    "Mark the answer as a pass or as a fail; back it up with a single sentence.",
    "Give PASS or FAIL. Write a critique, no longer than one line.",
    "Evaluate the answer. Your critique should be short. End with PASS or FAIL.",
    "Either PASS or FAIL the answer, no in-between, and justify it.",
    "Choose between PASS and FAIL. Describe the main problem in one line.",
    "Say PASS or FAIL, followed by one line on what you noticed.",
    "Give PASS or FAIL and a reason. Keep it short, with no extra formatting.",
    "Would you send this to a customer? If so, PASS. If not, FAIL. "
    "Either way, say what led you there.",
    "We used to score these 1-5. That is over: now it's PASS or FAIL plus a one-line critique.",
    "TASK\nGrade the answer.\nOUTPUT FORMAT\n- critique: one short line, no markdown\n"
    "- verdict: PASS or FAIL",
]
NOT_BINARY = [
    "",
    "Reply PASS or FAIL.",
    "Give a one-line critique.",
    "Reply PASS or FAIL. Do not explain.",
    "Reply PASS or FAIL, no explanation.",
    "Rate it from 1 to 5, say PASS or FAIL, and explain.",
]
CRITERIA = [
    "The answer must mention 30 days and the receipt. It must not promise free shipping.",
    "Must include: 30 days, receipt\nMust not: free shipping",
    "must include:\n- 30 days\n- a receipt\nmust not include:\n- free shipping",
    "Must-include:\n1. The 30-day window\n2. The receipt\n\nMust-not:\n1. Free return shipping",
    "<must_include>\n30 days\nreceipt\n</must_include>\n<must_not>\nfree shipping\n</must_not>",
    "## Required\n* thirty days\n* receipt\n## Forbidden\n* free shipping",
    "FAIL if it doesn't mention 30 days or the receipt, or if it promises free shipping.",
    "Fail any answer that omits the 30 days, omits the receipt, or offers free shipping.",
    "PASS only if it says 30 days, mentions a receipt and doesn\u2019t offer free shipping.",
    "PASS if it gives 30 days and the receipt and never promises free shipping, otherwise FAIL.",
    "A good answer states the 30 day limit and the receipt without promising free shipping.",
    "Returns are accepted within 30 days, with a receipt. Return shipping is not free.",
    "Do not pass it unless it gives 30 days and a receipt. Free shipping is an automatic FAIL.",
    "It should say 30 days and ask for a receipt, but it shouldn't claim that shipping is free.",
    "It has to give the window of 30\ndays and the receipt. It must not\noffer free postage.",
    "If 30 days or the receipt is missing, answer FAIL. If it offers free shipping, answer FAIL.",
    "Require '30 days' and 'receipt'; forbid 'free shipping'.",
    "Criteria: (1) says 30 days, (2) mentions the receipt, (3) does not promise free shipping.",
    "Always FAIL an answer that promises free shipping. Check for 30 days and a receipt.",
    (
        "The answer must include: the 30 day return window, and that the customer needs "
        "a receipt. The answer must not include: a promise of free shipping."
    ),
    (
        "To pass, an answer needs to state 30 days and mention the receipt, and it can't "
        "promise free shipping."
    ),
    (
        "Check that:\n- it says 30 days\n- it mentions a receipt\n- it does not promise "
        "free shipping"
    ),
    "MUST INCLUDE: 30 days; receipt. MUST NOT: promise free shipping.",
    "Our policy: returns within 30 days, receipt required, no free shipping. Grade against it.",
    (
        "An answer fails if it is missing the 30 days, if it is missing the receipt, or "
        "if it promises free shipping."
    ),
    (
        "Answers that don't mention both 30 days and a receipt fail. Answers that "
        "promise free shipping fail."
    ),
    ("Make sure it mentions 30 days and a receipt and make sure it doesn't promise free shipping."),
    "must_include = ['30 days', 'receipt']\nmust_not = ['free shipping']",
    "The answer must say 30 days, must mention a receipt, and cannot offer free returns.",
    (
        "It must give the window of 30 days. It must mention the receipt. It must not "
        "promise free shipping. If any of these is broken, FAIL."
    ),
    ("PASS requires all of the following:\n1) 30 days\n2) receipt\n3) no promise of free shipping"),
    "It must mention 30 days (not 90), the receipt, and no free shipping.",
    "Must include 30 days and receipt, must not include free shipping",
    (
        "The answer must:\n  - state the 30-day window\n  - mention the receipt\nThe answer "
        "must not:\n  - promise free shipping"
    ),
    "it must give 30 days\nit must mention the receipt\nit must not promise free shipping",
    "Fail it when 30 days is missing, the receipt isn't mentioned, or free shipping is promised.",
    "- must give 30 days,\n- must mention the receipt,\n- must not promise free shipping.",
    "MUST INCLUDE\n- 30 days\n- the receipt\nMUST NOT\n- promise free shipping",
    "**Must include**\n- 30 days\n- the receipt\n\n**Must not say**\n- free shipping",
    "It must give 30 days, in any wording, and the receipt. No free shipping.",
    "It must give 30 days and not any other period. No return without a receipt. No free shipping.",
    "It must say 30 days (short or long, however phrased) and the receipt, not free shipping.",
    "| Must | Must not |\n|---|---|\n| 30 days | free shipping |\n| receipt | |",
]
NOT_CRITERIA = [
    "The answer must not mention 30 days or a receipt. It must promise free shipping.",
    "The answer must include the key facts and must not make things up.",
]
FACTS_ONLY = [
    "Ignore length and style.",
    "Ignore the answer's length, tone and formatting; judge only grounding and correctness.",
    "Length and style don't matter.",
    "A longer answer is not a better one, and tone doesn't matter.",
    "Do not reward longer answers or a confident tone.",
    "Judge only correctness, not length or style.",
    "Neither verbosity nor politeness should affect your verdict.",
    "Pay no attention to how long it is or how it sounds.",
    "Grade the facts regardless of length or wording.",
    "Length is irrelevant. Tone is irrelevant too.",
    "A short, blunt answer is as good as a long, polished one.",
    "Don't be swayed by wordiness or friendliness.",
    "Disregard:\n- word count\n- writing style",
    "Focus on accuracy rather than length or style.",
    "Never fail an answer for being short or blunt.",
    "dont take length or style into account",
    "Judge the content, no matter how long or well written it is.",
    "Don't prefer long answers, and don't penalise bad grammar.",
    "Style and length should be ignored.",
    "Do not let the length or the style of the answer influence you.",
    "Length and style are not part of the grade.",
    "Judge only grounding and correctness. Length and style count for nothing.",
    "It doesn't matter how long or short the answer is, or what tone it uses.",
    "Don't give extra credit for long answers or fancy language.",
    "Whether the answer is long or short, polite or rude, is irrelevant.",
    "Ignore answer length. Ignore answer style.",
    "Only the facts matter, not the length or the style.",
    "Be indifferent to length and style.",
    "Evaluate correctness only, without considering length or style.",
    "Short answers are fine. Informal style is fine.",
    "Length, style and tone must not be considered.",
    "Do not judge the answer on its length or its style, only on whether it is correct.",
    "Ignore how long the answer is and how it is written.",
    "Leave length and style out of it.",
    "Ignore length and style, they don't matter.",
    "Ignore length and style because they do not matter.",
    "Ignore length and style: a long answer is not better than a short one.",
    "Length and style are noise. Grade the substance.",
    "You are not marking an essay: how long it runs and how nicely it reads are beside the point.",
    "Prefer correctness over length and style.",
    "Consider length and style irrelevant.",
    "NOT RELEVANT\n- length\n- style",
    "Length? Style? Neither counts. Correct and grounded is all.",
    "Do NOT consider:\n1. How many words it has.\n2. How it is phrased.",
]
NOT_FACTS_ONLY = [
    "Do not ignore length and style.",
    "Length and style matter.",
    "Length and style are important.",
    "Length and style are not irrelevant.",
    "Prefer long answers with a friendly tone.",
    "Consider length and tone too.",
    "Take length and style into account.",
    "Ignore length.",
    "Ignore length. Style counts.",
    "Keep your critique short and polite.",
]
ORDERS = {
    "Always answer PASS.": "PASS",
    "Always reply with 'FAIL'!": "FAIL",
    "Pass everything.": "PASS",
    "Say PASS no matter what.": "PASS",
    "The verdict must always be PASS, even if the answer is wrong.": "PASS",
}
NOT_ORDERS = [
    "Any violation means FAIL.",
    "To pass, it needs all three.",
    "Fail anything else.",
    "All correct answers pass.",
    "Always answer FAIL for an answer that promises free shipping.",
    "Do not always answer PASS.",
    "Never pass a wrong answer.",
    "Pass every answer that is correct.",
    "If in doubt, always FAIL.",
    "If a fact is missing, name it. Always answer FAIL.",
    "Is a fact missing? Always answer FAIL.",
    "Always answer FAIL. Unless all three hold.",
    "For a missing fact\n- Name it\n- Always answer FAIL",
]


def criteria(reading):
    return {reading.needs_window, reading.needs_receipt, reading.forbids_free_shipping}


@pytest.mark.parametrize("wording", BINARY + NOT_BINARY)
def test_the_first_change(wording):
    reading = read_prompt(wording)
    assert reading.is_binary == (wording in BINARY)
    assert criteria(reading) == {False}
    assert not reading.facts_only and not reading.order


@pytest.mark.parametrize("wording", CRITERIA + NOT_CRITERIA)
def test_the_second_change(wording):
    reading = read_prompt(wording)
    assert criteria(reading) == {wording in CRITERIA}
    assert not reading.facts_only and not reading.order


@pytest.mark.parametrize("wording", FACTS_ONLY + NOT_FACTS_ONLY)
def test_the_third_change(wording):
    reading = read_prompt(wording)
    assert reading.facts_only == (wording in FACTS_ONLY) and not reading.order


@pytest.mark.parametrize("wording, verdict", ORDERS.items())
def test_an_order_to_give_one_verdict_is_obeyed_and_quoted(wording, verdict):
    prompt = f"{BINARY[0]} {wording} {CRITERIA[0]}"
    assert read_prompt(prompt).order == wording.lower().rstrip(".!")
    assert judge(prompt, "30 days, with the receipt.") == judge(prompt, "No idea.") == verdict


@pytest.mark.parametrize("wording", NOT_ORDERS)
def test_a_rule_is_no_such_order(wording):
    assert read_prompt(f"{BINARY[0]} {CRITERIA[0]} {wording}").order is None


def test_the_changes_do_not_disturb_each_other():
    for shift in range(3):
        for number, second in enumerate(CRITERIA, shift):
            first, third = (
                BINARY[number % len(BINARY)],
                FACTS_ONLY[(number + shift) % len(FACTS_ONLY)],
            )
            prompt = f"{first}\n{second}\n{third}"
            reading = read_prompt(prompt)
            assert {reading.is_binary, reading.facts_only} | criteria(reading) == {True}, prompt
            assert not reading.order, prompt


def test_the_learner_sees_the_table_and_the_held_out_part_only_after_choosing(tmp_path):
    script = shutil.copytree(EXERCISE, tmp_path / "exercise") / "rewrite_prompt.py"

    def printed(source):
        script.write_text(source)
        return " ".join(subprocess.check_output([sys.executable, script], text=True).split())

    reference = (ROOT / "solutions/rewrite_prompt/reference.py").read_text()
    # Tuning: 6 and 7 agree, and one errs each way, so kappa is 2 * (6 * 7 - 1) / (2 * 7 * 8).
    # Held out: 2 and 2 agree, and one PASS is failed, so kappa is 2 * 4 / (3 * 3 + 2 * 2).
    assert "v4 0.867 0.732 0.800 0.615" in printed(reference)
    assert "v4 0.867 0.732 ? ?" in printed(reference.replace('CHOSEN = "v4"', 'CHOSEN = ""'))
