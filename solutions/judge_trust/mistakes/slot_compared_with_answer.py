"""You compare the judge's reply with the person's label, and they never match. The judge names a
slot, "first" or "second", and the person names an answer, "a" or "b". In each run, turn the slot
into the answer that stood there.
"""

from provided import judge


def evaluate_judge(pairs: list[dict[str, str]]) -> dict[str, float]:
    raw = 0
    checked = 0
    flips = 0
    for pair in pairs:
        forward = judge(pair["question"], pair["a"], pair["b"])
        swapped = judge(pair["question"], pair["b"], pair["a"])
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
