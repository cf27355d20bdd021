"""Looks the two slots up in a table, and asks a third time for the one-order count."""

from provided import judge

WINNERS = {("first", "second"): "a", ("second", "first"): "b"}


def verdict(question, a, b):
    return WINNERS.get((judge(question, a, b), judge(question, b, a)), "tie")


def compare_orders(pairs):
    slots = [judge(p["question"], p["a"], p["b"]) for p in pairs]
    verdicts = [verdict(p["question"], p["a"], p["b"]) for p in pairs]
    return {
        "one_order": {"a": slots.count("first"), "b": slots.count("second")},
        "both_orders": {name: verdicts.count(name) for name in ("a", "b", "tie")},
        "flip_rate": round(verdicts.count("tie") / len(pairs), 3),
    }
