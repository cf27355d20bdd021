"""Your shares are right, but not rounded. The task asks for 3 decimals."""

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
        elif forward == pair["human"]:
            checked += 1
    return {
        "raw_agreement": raw / len(pairs),
        "swap_checked_agreement": checked / len(pairs),
        "position_flip_rate": flips / len(pairs),
    }
