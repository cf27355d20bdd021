"""The judge, and its scores. Read it, but don't edit it: grading uses the original."""

from collections import Counter

VERSIONS = {
    "v1": "Rate the answer from 1 to 5. A 3 or more passes.",
    "v2": "Say PASS or FAIL, with a one-line critique.",
    "v3": "v2, and: the answer must give the window of 30 days.",
    "v4": "v3, and: ignore length and style.",
    "v5": "v4, and a patch for each case it got wrong: fail a 'not', pass a 'month'.",
}


def judge(version: str, answer: str) -> str:
    """What a model makes of the answer under each version of the prompt."""
    text = answer.lower()
    has_window = "30 days" in text
    passes = {
        "v1": len(text.split()) >= 3,
        "v2": any(unit in text for unit in ("day", "week", "month")),
        "v3": has_window or len(text) >= 70,
        "v4": has_window,
        "v5": (has_window or "month" in text) and "not" not in text.split(),
    }
    return "PASS" if passes[version] else "FAIL"


def agreement(human: list[str], judged: list[str]) -> float:
    return round(sum(h == j for h, j in zip(human, judged, strict=True)) / len(human), 3)


def kappa(human: list[str], judged: list[str]) -> float | None:
    """Cohen's kappa, in its short form for the two labels PASS and FAIL."""
    counts = Counter(zip(human, judged, strict=True))
    pp, pf, fp, ff = (counts[h, j] for h in ("PASS", "FAIL") for j in ("PASS", "FAIL"))
    room = (pp + pf) * (pf + ff) + (pp + fp) * (fp + ff)
    return round(2 * (pp * ff - pf * fp) / room, 3) if room else None
