"""What must hold for any list of pairs. `solution` is your file.

A property that looks at the pairs again passes a copy, as your function is free to change them.
"""

from copy import deepcopy

from hypothesis import given
from strategies import labelled_pairs

from grader import check

OTHER = {"a": "b", "b": "a"}


@check(hint='In the swapped run, "first" means b.')
@given(pairs=labelled_pairs)
def test_swap_symmetry(solution, pairs):
    """Swapping a and b changes only the raw agreement"""
    swapped = [{**p, "a": p["b"], "b": p["a"], "human": OTHER[p["human"]]} for p in pairs]
    before, after = solution.evaluate_judge(pairs), solution.evaluate_judge(swapped)
    assert before["swap_checked_agreement"] == after["swap_checked_agreement"]
    assert before["position_flip_rate"] == after["position_flip_rate"]


@check(hint="Nothing but the counts should carry over from one pair to the next.")
@given(pairs=labelled_pairs)
def test_order_of_pairs(solution, pairs):
    """The order of the pairs doesn't matter"""
    assert solution.evaluate_judge(deepcopy(pairs)) == solution.evaluate_judge(pairs[::-1])


@check(hint="A pair that matches in both orders also matches in the first.")
@given(pairs=labelled_pairs)
def test_checking_never_raises_agreement(solution, pairs):
    """Checked agreement is at most raw agreement"""
    result = solution.evaluate_judge(pairs)
    assert result["swap_checked_agreement"] <= result["raw_agreement"]


@check(hint="A flip is a tie, and a tie never matches the person.")
@given(pairs=labelled_pairs)
def test_no_pair_counts_twice(solution, pairs):
    """No pair is both a checked match and a flip"""
    result = solution.evaluate_judge(pairs)
    # The extra 0.001 allows for both shares being rounded up.
    assert result["swap_checked_agreement"] + result["position_flip_rate"] <= 1.001


@check(hint="Get every verdict by calling judge: this check puts another judge in its place.")
@given(pairs=labelled_pairs)
def test_always_first(solution, pairs):
    """A judge that always says "first" flips on every pair"""
    solution.provide(judge=lambda question, first, second: "first")
    lucky = sum(pair["human"] == "a" for pair in pairs)
    assert solution.evaluate_judge(deepcopy(pairs)) == {
        "raw_agreement": round(lucky / len(pairs), 3),
        "swap_checked_agreement": 0,
        "position_flip_rate": 1,
    }, f"this judge picks a, then b, and the person chose a in {lucky} of {len(pairs)}"


@check(hint="For each pair, ask b-then-a exactly once, and a-then-b once or twice.")
@given(pairs=labelled_pairs)
def test_judge_calls(solution, pairs):
    """The judge is asked in both orders, with no wasted calls"""
    calls = []

    def recording_judge(question, first, second):
        calls.append((question, first, second))
        return "second" if len(second) > len(first) else "first"

    solution.provide(judge=recording_judge)
    solution.evaluate_judge(deepcopy(pairs))
    needed = 0
    for pair in pairs:
        forward = calls.count((pair["question"], pair["a"], pair["b"]))
        swapped = calls.count((pair["question"], pair["b"], pair["a"]))
        assert swapped == 1, f"{pair['question']} was asked b-then-a {swapped} times"
        assert forward in (1, 2), f"{pair['question']} was asked a-then-b {forward} times"
        needed += forward + swapped
    assert len(calls) == needed, "some calls were about none of the pairs"
