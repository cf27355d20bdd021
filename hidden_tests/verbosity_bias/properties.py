from hypothesis import given
from strategies import CONTRADICTED, SUPPORTED, claims, tested_pairs, untested_pairs

from grader import check


@check(hint="Give the judge the question and both answers unchanged, and go by what it says.")
@given(pairs=tested_pairs)
def test_judge_that_reads(solution, pairs):
    """A judge that knows the truth shows no bias"""
    truth = {pair["question"]: pair["correct"] for pair in pairs}

    def reading_judge(question, first, second):
        return "first" if first == truth.get(question) else "second"

    solution.provide(judge=reading_judge)
    result = solution.measure_verbosity(pairs)
    assert result == {"tested": len(pairs), "length_wins": 0, "correct_wins": 1, "ties": 0}


@check(hint="Try a list with all three outcomes and a pair that is not tested.")
@given(pairs=tested_pairs, others=untested_pairs)
def test_shares_match_reference(solution, reference, pairs, others):
    """Random pairs give the right shares"""
    assert solution.measure_verbosity(pairs + others) == reference.measure_verbosity(pairs + others)


@check(hint="Try an answer that mixes supported, contradicted and repeated claims.")
@given(claims=claims)
def test_score_matches_reference(solution, reference, claims):
    """Random claims get the right score"""
    expected = reference.grounded_score(claims, SUPPORTED, CONTRADICTED)
    assert solution.grounded_score(claims, SUPPORTED, CONTRADICTED) == expected
