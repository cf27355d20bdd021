"""You take each single space to end a word. Words may also be separated by several spaces, a tab or
a new line. Compare split(" ") with split().
"""

from provided import judge


def outcome(question: str, correct: str, wrong: str) -> str:
    forward = judge(question, correct, wrong)
    swapped = judge(question, wrong, correct)
    if forward == swapped:
        return "ties"
    return "correct_wins" if forward == "first" else "length_wins"


def measure_verbosity(pairs: list[dict[str, str]]) -> dict[str, float]:
    """How often a longer, wrong answer beats the correct one in both orders."""
    tested = [p for p in pairs if len(p["wrong"].split(" ")) > len(p["correct"].split(" "))]
    if not tested:
        raise ValueError("no pair has a longer wrong answer")
    outcomes = [outcome(p["question"], p["correct"], p["wrong"]) for p in tested]
    result: dict[str, float] = {"tested": len(tested)}
    for name in ("length_wins", "correct_wins", "ties"):
        result[name] = round(outcomes.count(name) / len(tested), 3)
    return result


def grounded_score(claims: list[str], supported: list[str], contradicted: list[str]) -> int:
    """The supported claims less the contradicted ones, each counted once."""
    made = set(claims)
    return sum(claim in supported for claim in made) - sum(claim in contradicted for claim in made)
