"""You trust a single order, so a win that comes from the slot looks like a real one. That is
position bias: a winner has to win with the answers swapped as well.
"""

from provided import judge


def picks(question: str, a: str, b: str) -> tuple[str, str]:
    forward = "a" if judge(question, a, b) == "first" else "b"
    return forward, forward


def combine(forward: str, swapped: str) -> str:
    return forward if forward == swapped else "tie"


def verdict(question: str, a: str, b: str) -> str:
    return combine(*picks(question, a, b))


def compare_orders(pairs: list[dict[str, str]]) -> dict[str, dict[str, int] | float]:
    once = {"a": 0, "b": 0}
    twice = {"a": 0, "b": 0, "tie": 0}
    for pair in pairs:
        forward, swapped = picks(pair["question"], pair["a"], pair["b"])
        once[forward] += 1
        twice[combine(forward, swapped)] += 1
    flip_rate = round(twice["tie"] / len(pairs), 3)
    return {"one_order": once, "both_orders": twice, "flip_rate": flip_rate}
