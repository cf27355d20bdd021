"""What must hold for any pairs and models. `solution` is your file."""

from hypothesis import given
from hypothesis import strategies as st
from strategies import agreements, heron_against_otter, unusable_pairs, writers

from grader import check


@check(hint="The judge's own answer may be a or b, and needs its turn in both slots.")
@given(pairs=heron_against_otter)
def test_swap_symmetry(solution, pairs):
    """It doesn't matter which answer is called a"""
    swapped = [
        {
            **pair,
            "a": pair["b"],
            "b": pair["a"],
            "model_a": pair["model_b"],
            "model_b": pair["model_a"],
            "human": "b" if pair["human"] == "a" else "a",
        }
        for pair in pairs
    ]
    before = solution.measure_self_preference(pairs, "heron")
    assert solution.measure_self_preference(swapped, "heron") == before


@check(hint="Use a pair only if the judge's model wrote exactly one of its answers.")
@given(pairs=heron_against_otter, others=unusable_pairs)
def test_unusable_pairs(solution, pairs, others):
    """Pairs that can't show the bias change nothing"""
    before = solution.measure_self_preference(pairs, "heron")
    assert solution.measure_self_preference(others + pairs, "heron") == before


@check(hint="Ask in both orders. This check puts another judge in place of the provided one.")
@given(pairs=heron_against_otter, slot=st.sampled_from(["first", "second"]))
def test_position_is_not_preference(solution, pairs, slot):
    """A judge that always picks one slot has a rate of 0.5"""
    solution.provide(judge=lambda question, first, second: slot)
    assert solution.measure_self_preference(pairs, "heron")["judge_rate"] == 0.5


@check(hint="Rule the writers out before you look at agreement.")
@given(agreement=agreements, writers=writers)
def test_no_model_judges_itself(solution, agreement, writers):
    """The chosen judge is never one of the writers"""
    allowed = [model for model in agreement if model not in writers] or [None]
    assert solution.choose_judge(agreement, writers) in allowed
