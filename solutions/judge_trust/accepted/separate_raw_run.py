"""Asks a-then-b twice, once for each measure, and calls the judge through its module."""

from statistics import mean

import provided


def pick(pair, one, other):
    slot = provided.judge(question=pair["question"], first=pair[one], second=pair[other])
    return one if slot == "first" else other


def evaluate_judge(pairs):
    raw = [pick(pair, "a", "b") == pair["human"] for pair in pairs]
    picks = [{pick(pair, "a", "b"), pick(pair, "b", "a")} for pair in pairs]
    checked = [both == {pair["human"]} for both, pair in zip(picks, pairs, strict=True)]
    return {
        "raw_agreement": round(mean(raw), 3),
        "swap_checked_agreement": round(mean(checked), 3),
        "position_flip_rate": round(mean(len(both) == 2 for both in picks), 3),
    }
