"""Caches the judge, binds it as a default argument, and empties the list it is given."""

from collections import Counter
from functools import cache

from provided import judge

cached_judge = cache(judge)


def evaluate_judge(pairs, ask=cached_judge):
    total, counts = len(pairs), Counter()
    while pairs:
        pair = pairs.pop()
        forward = ask(pair["question"], pair["a"], pair["b"])
        flipped = forward == ask(pair["question"], pair["b"], pair["a"])
        matched = (forward == "first") == (pair["human"] == "a")
        counts["raw_agreement"] += matched
        counts["swap_checked_agreement"] += matched and not flipped
        counts["position_flip_rate"] += flipped
    return {name: round(count / total, 3) for name, count in counts.items()}
