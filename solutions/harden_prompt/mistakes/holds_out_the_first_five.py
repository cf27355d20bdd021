"""You hold out the first five cases. The prompts were tuned on those; it is the last five that they
have never met.
"""

import math
from typing import Any

from provided import agreement, judge, kappa


def measure(version: str, cases: list[dict[str, str]]) -> dict[str, float | None]:
    human = [case["human"] for case in cases]
    judged = [judge(version, case["answer"]) for case in cases]
    return {"agreement": agreement(human, judged), "kappa": kappa(human, judged)}


def choose(scores: dict[str, dict[str, float | None]]) -> str:
    def rank(version: str) -> float:
        value = scores[version]["kappa"]
        return -math.inf if value is None else value

    return max(scores, key=rank)


def harden(versions: list[str], cases: list[dict[str, str]]) -> dict[str, Any]:
    tuning, held_out = cases[5:], cases[:5]
    if not tuning:
        raise ValueError("need more than the 5 cases that are held out")
    table: dict[str, Any] = {
        version: {"tuning": measure(version, tuning), "held_out": measure(version, held_out)}
        for version in versions
    }
    chosen = choose({version: table[version]["tuning"] for version in versions})
    drop = table[chosen]["tuning"]["agreement"] - table[chosen]["held_out"]["agreement"]
    return {"table": table, "chosen": chosen, "overfits": drop > 0.25}
