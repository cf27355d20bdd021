from hypothesis import given
from hypothesis import strategies as st
from strategies import slots

from grader import check


@check(hint="Give the judge the question and both answers unchanged, and go by what it says.")
@given(replies=st.lists(st.tuples(slots, slots), min_size=1, max_size=5))
def test_matches_reference(solution, reference, replies):
    """A judge with random verdicts gets the right report"""
    pairs, script = [], {}
    for number, (forward, swapped) in enumerate(replies, start=1):
        question = f"Q{number}"
        pairs.append({"question": question, "a": "Yes.", "b": "No."})
        script[question, "Yes.", "No."] = forward
        script[question, "No.", "Yes."] = swapped

    def scripted_judge(question, first, second):
        return script[question, first, second]

    solution.provide(judge=scripted_judge)
    reference.provide(judge=scripted_judge)
    assert solution.compare_orders(pairs) == reference.compare_orders(pairs)
