"""You never see a flip, as if both runs showed the answers in the same order. The second run must
show b first.
"""

from provided import judge


def evaluate_judge(pairs: list[dict[str, str]]) -> dict[str, float]:
    raw = 0
    checked = 0
    flips = 0
    for pair in pairs:
        forward = "a" if judge(pair["question"], pair["a"], pair["b"]) == "first" else "b"
        swapped = "a" if judge(pair["question"], pair["a"], pair["b"]) == "first" else "b"
        if forward == pair["human"]:
            raw += 1
        if forward != swapped:
            flips += 1
        elif forward == pair["human"]:
            checked += 1
    return {
        "raw_agreement": round(raw / len(pairs), 3),
        "swap_checked_agreement": round(checked / len(pairs), 3),
        "position_flip_rate": round(flips / len(pairs), 3),
    }
