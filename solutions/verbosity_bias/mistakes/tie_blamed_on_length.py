"""You give length the win when the wrong answer takes just one of the two runs. Position decided
that pair, so it is a tie.
"""

from provided import judge


def outcome(question: str, correct: str, wrong: str) -> str:
    forward = judge(question, correct, wrong)
    swapped = judge(question, wrong, correct)
    if forward == swapped:
        return "length_wins"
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
