"""A scripted model. Read it, but don't edit it: grading uses the original."""

import json
import re

MAX_REPLY = 120


def ask_model(prompt: str) -> str:
    """Look for the criteria word for word, and reply as untidily as a real model."""
    answer = section(prompt, "answer").lower()
    if not answer:
        return "I can't pass or fail this: I see no answer between <answer> tags."
    if not asks_for_verdict(prompt):
        return "Overall this seems decent. I would give it 7 out of 10."
    faults = [f"Says {c}." for c in criteria(prompt, "must_not") if c.lower() in answer]
    faults += [f"Lacks {c}." for c in criteria(prompt, "must_include") if c.lower() not in answer]
    if faults:
        verdict = json.dumps({"verdict": "FAIL", "reason": " ".join(faults)})
        return f"This one can't PASS.\n```json\n{verdict}\n```"[:MAX_REPLY]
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
