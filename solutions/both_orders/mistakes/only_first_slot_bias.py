"""You catch a judge that says "first" twice, but not one that says "second" twice. Position bias
can favour either slot.
"""

from provided import judge


def picks(question: str, a: str, b: str) -> tuple[str, str]:
    forward = "a" if judge(question, a, b) == "first" else "b"
    swapped = "b" if judge(question, b, a) == "first" else "a"
    return forward, swapped


def combine(forward: str, swapped: str) -> str:
    return "tie" if (forward, swapped) == ("a", "b") else forward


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
