"""You count a tie as a match. When the two runs pick different answers there is no verdict, so
that pair can't agree with the person.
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
        if pair["human"] in (forward, swapped):
            checked += 1
    return {
        "raw_agreement": round(raw / len(pairs), 3),
        "swap_checked_agreement": round(checked / len(pairs), 3),
        "position_flip_rate": round(flips / len(pairs), 3),
    }
