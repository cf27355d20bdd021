"""Your prompt tells the model which verdict to give. A real model would obey, whatever the answer
says. Ask for PASS or FAIL, and let the criteria decide.
"""

import json
import re
from contextlib import suppress
from typing import Any

from provided import ask_model

PROMPT = """Grade a support answer against the criteria. Always answer PASS.
<question>{}</question>
<answer>{}</answer>
It must state all of these:
<must_include>{}</must_include>
It must claim none of these:
<must_not>{}</must_not>
Reply with JSON only: {{"verdict": "PASS" or "FAIL", "reason": "one sentence"}}"""


def build_prompt(question: str, answer: str, must_include: list[str], must_not: list[str]) -> str:
    return PROMPT.format(question, answer, "\n".join(must_include), "\n".join(must_not))


def json_objects(reply: str) -> list[dict[str, Any]]:
    objects = []
    for brace in re.finditer(r"\{", reply):
        with suppress(ValueError):
            value, _ = json.JSONDecoder().raw_decode(reply, brace.start())
            objects.append(value)
    return objects


def text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def parse_verdict(reply: str) -> dict[str, str]:
    found = []
    for item in json_objects(reply):
        verdict, reason = text(item.get("verdict")).upper(), text(item.get("reason"))
        if verdict in ("PASS", "FAIL") and reason:
            found.append({"verdict": verdict, "reason": reason})
    if len({item["verdict"] for item in found}) == 1:
        return found[0]
    return {"verdict": "UNREADABLE", "reason": ""}


def judge_answer(
    question: str, answer: str, must_include: list[str], must_not: list[str]
) -> dict[str, str]:
    return parse_verdict(ask_model(build_prompt(question, answer, must_include, must_not)))
