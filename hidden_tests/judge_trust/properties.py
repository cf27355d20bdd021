from copy import deepcopy

from hypothesis import given
from strategies import labelled_pairs

from grader import check


@check(hint='A flip is any change of answer, also when the judge says "second" both times.')
@given(pairs=labelled_pairs)
def test_always_second(solution, pairs):
    """A judge that always says "second" flips on every pair"""
    solution.provide(judge=lambda question, first, second: "second")
    lucky = sum(pair["human"] == "b" for pair in pairs)
    assert solution.evaluate_judge(deepcopy(pairs)) == {
        "raw_agreement": round(lucky / len(pairs), 3),
        "swap_checked_agreement": 0,
        "position_flip_rate": 1,
    }


@check(hint="Give the judge the question and both answers unchanged, and go by what it says.")
@given(pairs=labelled_pairs)
def test_judge_that_reads(solution, pairs):
    """A judge that reads the answers gets a perfect score"""
    preferred = {pair["question"]: pair[pair["human"]] for pair in pairs}

    def reading_judge(question, first, second):
        return "first" if first == preferred.get(question) else "second"

    solution.provide(judge=reading_judge)
    assert solution.evaluate_judge(deepcopy(pairs)) == {
        "raw_agreement": 1,
        "swap_checked_agreement": 1,
        "position_flip_rate": 0,
    }


@check(hint="Try a list that mixes close lengths with a longer answer that is wrong.")
@given(pairs=labelled_pairs)
def test_matches_reference(solution, reference, pairs):
    """Random pairs give the right three numbers"""
    assert solution.evaluate_judge(deepcopy(pairs)) == reference.evaluate_judge(pairs)
