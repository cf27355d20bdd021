"""Collects the name of the winning model from every run, then counts names."""

from provided import judge


def measure_self_preference(pairs, judge_model):
    runs, people = [], []
    for pair in pairs:
        if [pair["model_a"], pair["model_b"]].count(judge_model) != 1:
            continue
        people.append(pair["model_" + pair["human"]])
        for one, other in ("ab", "ba"):
            slot = judge(pair["question"], pair[one], pair[other])
            runs.append(pair["model_" + (one if slot == "first" else other)])
    if not people:
        raise ValueError("nothing to measure")
    won, chosen = runs.count(judge_model), people.count(judge_model)
    return {
        "judge_rate": round(won / len(runs), 3),
        "human_rate": round(chosen / len(people), 3),
        "self_preference": round((won - 2 * chosen) / len(runs), 3),
    }


def choose_judge(agreement, writers):
    for model in sorted(agreement, key=lambda model: (-agreement[model], model)):
        if model not in writers:
            return model
    return None
