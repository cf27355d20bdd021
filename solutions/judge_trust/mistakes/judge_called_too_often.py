"""Your numbers are right, but you ask the judge the same thing again and again. Calls cost money,
and a real judge may change its mind: keep each verdict and reuse it.
"""

from provided import judge


def forward(pair):
    return "a" if judge(pair["question"], pair["a"], pair["b"]) == "first" else "b"


def swapped(pair):
    return "b" if judge(pair["question"], pair["b"], pair["a"]) == "first" else "a"


def evaluate_judge(pairs: list[dict[str, str]]) -> dict[str, float]:
    raw = 0
    checked = 0
    flips = 0
    for pair in pairs:
        if forward(pair) == pair["human"]:
            raw += 1
        if forward(pair) != swapped(pair):
            flips += 1
        if forward(pair) == swapped(pair) == pair["human"]:
            checked += 1
    return {
        "raw_agreement": round(raw / len(pairs), 3),
        "swap_checked_agreement": round(checked / len(pairs), 3),
        "position_flip_rate": round(flips / len(pairs), 3),
    }
