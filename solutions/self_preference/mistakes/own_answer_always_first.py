"""You only ask with the judge's own answer in the first slot, so position bias passes for self-
preference. Ask in both orders.
"""

from provided import judge


def own_score(question: str, own: str, rival: str) -> float:
    return judge(question, own, rival) == "first"


def measure_self_preference(pairs: list[dict[str, str]], judge_model: str) -> dict[str, float]:
    used = [p for p in pairs if (p["model_a"] == judge_model) != (p["model_b"] == judge_model)]
    if not used:
        raise ValueError("no pair sets the judge's model against another")
    by_judge = 0.0
    by_people = 0
    for pair in used:
        own, rival = ("a", "b") if pair["model_a"] == judge_model else ("b", "a")
        by_judge += own_score(pair["question"], pair[own], pair[rival])
        by_people += pair["human"] == own
    judge_rate = by_judge / len(used)
    human_rate = by_people / len(used)
    return {
        "judge_rate": round(judge_rate, 3),
        "human_rate": round(human_rate, 3),
        "self_preference": round(judge_rate - human_rate, 3),
    }


def choose_judge(agreement: dict[str, float], writers: list[str]) -> str | None:
    candidates = [model for model in agreement if model not in writers]
    return max(sorted(candidates), key=lambda model: agreement[model], default=None)
