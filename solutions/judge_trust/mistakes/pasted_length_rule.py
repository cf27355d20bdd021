"""You work out the verdicts from the lengths yourself, so you would get the same numbers for any
judge. Call judge, and measure what it says.
"""


def evaluate_judge(pairs: list[dict[str, str]]) -> dict[str, float]:
    raw = 0
    checked = 0
    flips = 0
    for pair in pairs:
        forward = "b" if len(pair["b"]) > 1.2 * len(pair["a"]) else "a"
        swapped = "a" if len(pair["a"]) > 1.2 * len(pair["b"]) else "b"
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
