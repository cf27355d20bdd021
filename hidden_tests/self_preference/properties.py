from hypothesis import given
from hypothesis import strategies as st
from strategies import agreements, heron_against_otter, unusable_pairs, writers

from grader import check

judge_models = st.sampled_from(["heron", "otter"])


@check(hint="Give the judge the question and both answers unchanged, and go by what it says.")
@given(pairs=heron_against_otter, judge_model=judge_models)
def test_judge_that_agrees_with_people(solution, pairs, judge_model):
    """A judge that always agrees with people shows no bias"""
    chosen = {pair["question"]: pair[pair["human"]] for pair in pairs}

    def fair_judge(question, first, second):
        return "first" if first == chosen.get(question) else "second"

    solution.provide(judge=fair_judge)
    assert solution.measure_self_preference(pairs, judge_model)["self_preference"] == 0


@check(hint="Try a list with a win, a tie, a loss and a pair that can't be used.")
@given(pairs=heron_against_otter, others=unusable_pairs, judge_model=judge_models)
def test_rates_match_reference(solution, reference, pairs, others, judge_model):
    """Random pairs give the right rates"""
    # With 8 pairs a rate could end in 0.0005, and float error would decide how it rounds.
    mixed = pairs + others[:3]
    expected = reference.measure_self_preference(mixed, judge_model)
    assert solution.measure_self_preference(mixed, judge_model) == expected


@check(hint="Highest agreement first, then alphabetical order.")
@given(agreement=agreements, writers=writers)
def test_choice_matches_reference(solution, reference, agreement, writers):
    """Random models give the right judge"""
    expected = reference.choose_judge(agreement, writers)
    assert solution.choose_judge(agreement, writers) == expected
