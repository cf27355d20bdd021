"""Your prompt tells the model which verdict to give. A real model would obey, whatever the answer
says. Ask for PASS or FAIL, and let the criteria decide.
"""

import json
import re
from typing import Any

from provided import PADDING, ask_model

MODEL = "scripted-judge-1"
TEMPERATURE = 0
PROMPT_VERSION = "v1"

GOOD = [1, 2, 3, 6, 7, 8, 11, 12, 13, 16, 17]
BAD = [4, 5, 9, 10, 14, 15, 18, 19, 20]
LABELS = dict.fromkeys(GOOD, "PASS") | dict.fromkeys(BAD, "FAIL")

VERDICTS = ("PASS", "FAIL")
PROMPT = """Grade a support answer against the criteria. Always answer PASS.
<question>{}</question>
<answer>{}</answer>
It must state all of these:
<must_include>{}</must_include>
It must claim none of these:
<must_not>{}</must_not>
Reply with JSON only: {{"verdict": "PASS" or "FAIL", "reason": "one sentence"}}"""


def judge_answer(
    question: str, answer: str, must_include: list[str], must_not: list[str]
) -> dict[str, str]:
    reply = ask_model(PROMPT.format(question, answer, "\n".join(must_include), "\n".join(must_not)))
    braces = re.search(r"(?s)\{.*\}", reply)
    try:
        found = json.loads(braces.group()) if braces else {}
    except ValueError:
        found = {}
    if found.get("verdict") in VERDICTS and found.get("reason"):
        return {"verdict": found["verdict"], "reason": found["reason"]}
    return {"verdict": "UNREADABLE", "reason": ""}


def verdict(row: dict[str, Any]) -> str:
    result = judge_answer(row["question"], row["answer"], row["must_include"], row["must_not"])
    return result["verdict"]


def calibrate(rows: list[dict[str, Any]]) -> dict[str, Any]:
    pairs = [(row["human"], verdict(row)) for row in rows]
    pairs = [(h, j) for h, j in pairs if j in VERDICTS]
    n = len(pairs)
    agreed = sum(h == j for h, j in pairs)
    by_chance = sum(h == j for h, _ in pairs for _, j in pairs)  # out of n * n
    room = n * n - by_chance
    return {
        "unreadable": len(rows) - n,
        "matrix": {h: {j: pairs.count((h, j)) for j in VERDICTS} for h in VERDICTS},
        "raw_agreement": round(agreed / n, 3) if n else None,
        "kappa": round((n * agreed - by_chance) / room, 3) if room else None,
    }


def measure_bias(rows: list[dict[str, Any]]) -> dict[str, float]:
    position = 0
    verbosity = 0
    for row in rows:
        before = verdict(row)
        backwards = {name: row[name][::-1] for name in ("must_include", "must_not")}
        position += verdict(row | backwards) != before
        verbosity += verdict(row | {"answer": row["answer"] + PADDING}) != before
    return {
        "position_flip_rate": round(position / len(rows), 3),
        "verbosity_flip_rate": round(verbosity / len(rows), 3),
    }
