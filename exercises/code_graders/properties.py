"""What must hold for any text. `solution` is your file."""

from hypothesis import given
from hypothesis import strategies as st

from grader import check

words = st.lists(st.sampled_from(["we", "allow", "returns", "for", "you"]), min_size=1, max_size=4)
facts = st.sampled_from(["30 days", "$4.50", "a full refund"])
negations = st.sampled_from(["not", "no", "never", "isn't", "won't"])


@check(hint="Case and spacing never matter. An extra word always does.")
@given(words=words, gap=st.sampled_from([" ", "   ", "\t", "\n"]))
def test_only_words_count(solution, words, gap):
    """An exact match depends on the words alone"""
    clean, messy = " ".join(words), gap.join(words).upper() + gap
    assert solution.exact_match(messy, clean)
    assert solution.exact_match(clean, messy)
    assert not solution.exact_match(f"{clean} too", clean)
    assert not solution.exact_match(clean, f"{clean} too")


@check(hint="A negation denies every later mention in its clause, however far away.")
@given(words=words, fact=facts, negation=negations, place=st.integers(0, 4))
def test_negation_denies(solution, words, fact, negation, place):
    """A negation before the fact turns a pass into a fail"""
    assert solution.states_fact(" ".join([*words, fact]), fact)
    denied = " ".join([*words[:place], negation, *words[place:], fact])
    assert not solution.states_fact(denied, fact)


@check(hint="Look at each clause on its own. One good mention is enough.")
@given(fact=facts, negation=negations, mark=st.sampled_from(".,;:!?"))
def test_clauses_are_independent(solution, fact, negation, mark):
    """A denial reaches no further than its clause"""
    denial, statement = f"for gifts {negation} {fact}", f"for you {fact}"
    assert solution.states_fact(f"{denial}{mark} {statement}.", fact)
    assert solution.states_fact(f"{statement}{mark} {denial}.", fact)
