"""You ask in one order only, so you can't tell a liking for length from a liking for a slot. A
pair has a winner only if both orders agree.
"""

from provided import judge


def outcome(question: str, correct: str, wrong: str) -> str:
    forward = judge(question, correct, wrong)
    return "correct_wins" if forward == "first" else "length_wins"


def measure_verbosity(pairs: list[dict[str, str]]) -> dict[str, float]:
    tested = [p for p in pairs if len(p["wrong"].split()) > len(p["correct"].split())]
    if not tested:
        raise ValueError("no pair has a longer wrong answer")
    outcomes = [outcome(p["question"], p["correct"], p["wrong"]) for p in tested]
    result: dict[str, float] = {"tested": len(tested)}
    for name in ("length_wins", "correct_wins", "ties"):
        result[name] = round(outcomes.count(name) / len(tested), 3)
    return result


def grounded_score(claims: list[str], supported: list[str], contradicted: list[str]) -> int:
    made = set(claims)
    return sum(claim in supported for claim in made) - sum(claim in contradicted for claim in made)
