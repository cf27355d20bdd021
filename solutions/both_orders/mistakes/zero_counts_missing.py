"""Your counts leave out the outcomes that never happened. Keep every key, also at zero."""

from collections import Counter

from provided import judge


def picks(question: str, a: str, b: str) -> tuple[str, str]:
    forward = "a" if judge(question, a, b) == "first" else "b"
    swapped = "b" if judge(question, b, a) == "first" else "a"
    return forward, swapped


def combine(forward: str, swapped: str) -> str:
    return forward if forward == swapped else "tie"


def verdict(question: str, a: str, b: str) -> str:
    return combine(*picks(question, a, b))


def compare_orders(pairs: list[dict[str, str]]) -> dict[str, dict[str, int] | float]:
    once = Counter()
    twice = Counter()
    for pair in pairs:
        forward, swapped = picks(pair["question"], pair["a"], pair["b"])
        once[forward] += 1
        twice[combine(forward, swapped)] += 1
    flip_rate = round(twice["tie"] / len(pairs), 3)
    return {"one_order": dict(once), "both_orders": dict(twice), "flip_rate": flip_rate}
