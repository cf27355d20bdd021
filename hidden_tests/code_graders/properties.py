from hypothesis import given
from hypothesis import strategies as st

from grader import check

pieces = ["30 days", "30 Days.", "130 days", "2.30 days", "30", "days,", "Not", "can't", "notice"]
answers = st.lists(st.sampled_from(pieces), max_size=5).map(" ".join)


@check(hint="Try answers with several clauses, several mentions, and near misses.")
@given(answer=answers, fact=st.sampled_from(["30 days", "days"]))
def test_matches_reference(solution, reference, answer, fact):
    """Random answers get the right grade"""
    assert solution.states_fact(answer, fact) == reference.states_fact(answer, fact)


@check(hint="Look at how the word ends. No list holds every contraction.")
@given(stem=st.text("adehilmnostuw", min_size=2, max_size=6))
def test_any_contraction(solution, stem):
    """Any word that ends in n't is a negation"""
    assert not solution.states_fact(f"You {stem}n't get 30 days.", "30 days")
