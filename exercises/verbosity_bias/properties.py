"""What must hold for any pairs and claims. `solution` is your file."""

from hypothesis import given
from hypothesis import strategies as st
from strategies import CONTRADICTED, SUPPORTED, claims, tested_pairs, untested_pairs

from grader import check


@check(hint="A pair whose wrong answer is not longer belongs in no count and no total.")
@given(pairs=tested_pairs, others=untested_pairs)
def test_untested_pairs(solution, pairs, others):
    """Pairs that can't show the bias change nothing"""
    result = solution.measure_verbosity(pairs)
    assert result["tested"] == len(pairs)
    assert solution.measure_verbosity(others + pairs) == result


@check(hint="Ask in both orders. This check puts another judge in place of the provided one.")
@given(pairs=tested_pairs, slot=st.sampled_from(["first", "second"]))
def test_position_is_not_verbosity(solution, pairs, slot):
    """A judge that always picks one slot gives only ties"""
    solution.provide(judge=lambda question, first, second: slot)
    result = solution.measure_verbosity(pairs)
    assert (result["length_wins"], result["correct_wins"], result["ties"]) == (0, 0, 1)


@check(hint="Get every verdict by calling judge: this check puts another judge in its place.")
@given(pairs=tested_pairs)
def test_judge_that_counts_words(solution, pairs):
    """With a judge that only counts words, length always wins"""

    def counting_judge(question, first, second):
        return "first" if len(first.split()) > len(second.split()) else "second"

    solution.provide(judge=counting_judge)
    assert solution.measure_verbosity(pairs)["length_wins"] == 1


@check(hint="Filler and repeats add length, and nothing else.")
@given(claims=claims)
def test_padding(solution, claims):
    """Padding an answer never changes its score"""
    score = solution.grounded_score(claims, SUPPORTED, CONTRADICTED)
    padded = ["Great question!", *claims, *claims]
    assert solution.grounded_score(padded, SUPPORTED, CONTRADICTED) == score
