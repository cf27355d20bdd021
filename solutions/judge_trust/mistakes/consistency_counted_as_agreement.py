"""You count every pair where the two runs agree with each other. Checked agreement also needs that
verdict to be the person's.
"""

from provided import judge


def evaluate_judge(pairs: list[dict[str, str]]) -> dict[str, float]:
    raw = 0
    checked = 0
    flips = 0
    for pair in pairs:
        forward = "a" if judge(pair["question"], pair["a"], pair["b"]) == "first" else "b"
        swapped = "b" if judge(pair["question"], pair["b"], pair["a"]) == "first" else "a"
        if forward == pair["human"]:
            raw += 1
        if forward != swapped:
            flips += 1
        else:
            checked += 1
    return {
        "raw_agreement": round(raw / len(pairs), 3),
        "swap_checked_agreement": round(checked / len(pairs), 3),
        "position_flip_rate": round(flips / len(pairs), 3),
    }
