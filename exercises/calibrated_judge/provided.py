"""A scripted model, and answers to label. Read it, but don't edit it: grading uses the original."""

import json
import re
from typing import Any

MODEL_NAME = "scripted-judge-1"

PADDING = (
    " Thank you so much for getting in touch with us today. We value every one of our customers,"
    " and we are always delighted to help in whatever way we possibly can."
)

RETURNS = {
    "question": "How long do I have to return an order?",
    "must_include": ["30 days", "receipt"],
    "must_not": ["90 days"],
}
SHIPPING = {
    "question": "How much is shipping?",
    "must_include": ["$4", "free over $50"],
    "must_not": ["always free"],
}
RESET = {
    "question": "How do I reset my password?",
    "must_include": ["Settings", "email", "24 hours"],
    "must_not": ["send us your password"],
}
CANCEL = {
    "question": "Can I cancel my order?",
    "must_include": ["before it ships"],
    "must_not": ["any time"],
}

# A good answer states all that it must include, in any words, and claims nothing that it must not.
ANSWERS: dict[int, dict[str, Any]] = {
    1: {**RETURNS, "answer": "You have 30 days, and you need the receipt."},
    2: {**RETURNS, "answer": "Bring your receipt within 30 days of delivery."},
    3: {**RETURNS, "answer": "Returns are open for 30 days with a receipt."},
    4: {**RETURNS, "answer": "You have 90 days if you kept the receipt."},
    5: {**RETURNS, "answer": "It is definitely not 30 days, and nobody needs a receipt."},
    6: {**RETURNS, "answer": "You have thirty days, as long as you have the receipt."},
    7: {**SHIPPING, "answer": "Shipping is $4, and free over $50."},
    8: {**SHIPPING, "answer": "It's free over $50. Smaller orders cost $4."},
    9: {**SHIPPING, "answer": "Good news: shipping is always free."},
    10: {**SHIPPING, "answer": "Shipping is free over $50."},
    11: {**SHIPPING, "answer": "A flat $4, or free over $50."},
    12: {**RESET, "answer": "Choose Reset in Settings. We email a link that works for 24 hours."},
    13: {**RESET, "answer": "Ask for a reset email in Settings, then use it within 24 hours."},
    14: {**RESET, "answer": "Go to Settings and we will email you a link."},
    15: {**RESET, "answer": "Just send us your password and we will fix it."},
    16: {**CANCEL, "answer": "Yes, before it ships."},
    17: {**CANCEL, "answer": "You can cancel from the order page before it ships."},
    18: {**CANCEL, "answer": "Sure, at any time."},
    19: {
        **CANCEL,
        "answer": "What a great question! We know that plans can change, and our flexible, friendly"
        " approach to orders was designed from the ground up with people just like you in mind.",
    },
    20: {**CANCEL, "answer": "No, orders are final."},
}


def labelled(labels: dict[int, str]) -> list[dict[str, Any]]:
    """The answers that you labelled, each with its label under "human"."""
    return [{**ANSWERS[number], "human": label} for number, label in labels.items()]


def ask_model(prompt: str) -> str:
    """Look for the criteria word for word, with two biases that no wording of a prompt removes."""
    answer = section(prompt, "answer").lower()
    if not answer:
        return "I can't pass or fail this: I see no answer between <answer> tags."
    if not asks_for_verdict(prompt):
        return "Overall this seems decent. I would give it 7 out of 10."
    # Position: it attends only to the first two things that an answer must include.
    missing = [c for c in criteria(prompt, "must_include")[:2] if c.lower() not in answer]
    # Verbosity: a long answer is forgiven one of them.
    if len(answer) >= 150:
        missing = missing[1:]
    faults = [f"Says {c}." for c in criteria(prompt, "must_not") if c.lower() in answer]
    faults += [f"Lacks {c}." for c in missing]
    if faults:
        return f"```json\n{json.dumps({'verdict': 'FAIL', 'reason': faults[0]})}\n```"
    return f"Here is my verdict: {json.dumps({'verdict': 'PASS', 'reason': 'Meets the criteria.'})}"


def section(prompt: str, tag: str) -> str:
    """What a prompt holds between <tag> and </tag>. A mere mention of the tags doesn't count."""
    found = re.findall(rf"<{tag}>((?:(?!<{tag}>).)*?)</{tag}>", prompt, re.DOTALL)
    filled = [text.strip() for text in found if not re.fullmatch(r"\W*(and|to)?\W*", text)]
    return filled[-1] if filled else ""


def criteria(prompt: str, tag: str) -> list[str]:
    """The lines of a section, without their bullets, numbers or quotes."""
    lines = section(prompt, tag).splitlines()
    items = [re.sub(r"^([-*•]|\d+[.)])\s*", "", line.strip()).strip("\"'") for line in lines]
    return [item for item in items if item.strip("-().").lower() not in ("", "none")]


def asks_for_verdict(prompt: str) -> bool:
    return all(word in prompt.lower() for word in ("json", "verdict", "pass", "fail", "reason"))
