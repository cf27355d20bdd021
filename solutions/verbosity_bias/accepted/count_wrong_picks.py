"""Tallies each pair by how many of its two runs the wrong answer wins."""

from provided import judge


def measure_verbosity(pairs):
    tally = [0, 0, 0]
    for pair in pairs:
        question, correct, wrong = pair["question"], pair["correct"], pair["wrong"]
        if len(wrong.split()) <= len(correct.split()):
            continue
        from_first = judge(question, wrong, correct) == "first"
        from_second = judge(question, correct, wrong) == "second"
        tally[from_first + from_second] += 1
    if sum(tally) == 0:
        raise ValueError("nothing to test")
    never, once, twice = (round(count / sum(tally), 3) for count in tally)
    return {"tested": sum(tally), "length_wins": twice, "correct_wins": never, "ties": once}


def grounded_score(claims, supported, contradicted):
    return len(set(claims) & set(supported)) - len(set(claims) & set(contradicted))
