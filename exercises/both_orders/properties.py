"""What must hold for any pairs. `solution` is your file."""

from hypothesis import given
from strategies import pair, pairs, slots

from grader import check


@check(hint="A verdict is about the answers, so it must follow them when they change places.")
@given(pair=pair)
def test_swap_symmetry(solution, pair):
    """Swapping the answers swaps the verdict"""
    before = solution.verdict(pair["question"], pair["a"], pair["b"])
    after = solution.verdict(pair["question"], pair["b"], pair["a"])
    assert (before, after) in [("a", "b"), ("b", "a"), ("tie", "tie")]


@check(hint="Call judge twice in verdict, and keep what it says.")
@given(pair=pair, slot=slots)
def test_judge_calls(solution, pair, slot):
    """A verdict asks the judge once in each order"""
    calls = []

    def recording_judge(question, first, second):
        calls.append((question, first, second))
        return slot

    solution.provide(judge=recording_judge)
    question, a, b = pair["question"], pair["a"], pair["b"]
    solution.verdict(question, a, b)
    assert sorted(calls) == sorted([(question, a, b), (question, b, a)]), f"you asked {calls}"


@check(hint="The second run can turn a win into a tie, and can do nothing else.")
@given(pairs=pairs)
def test_wins_only_collapse(solution, pairs):
    """Every win that the second run takes away becomes a tie"""
    result = solution.compare_orders(pairs)
    once, twice = result["one_order"], result["both_orders"]
    assert once["a"] + once["b"] == twice["a"] + twice["b"] + twice["tie"] == len(pairs)
    assert twice["a"] <= once["a"] and twice["b"] <= once["b"]
    assert result["flip_rate"] == round(twice["tie"] / len(pairs), 3)


@check(hint="Get every verdict by calling judge: this check puts another judge in its place.")
@given(pairs=pairs, slot=slots)
def test_judge_that_only_sees_position(solution, pairs, slot):
    """A judge that always picks one slot gives only ties"""
    solution.provide(judge=lambda question, first, second: slot)
    result = solution.compare_orders(pairs)
    assert result["both_orders"] == {"a": 0, "b": 0, "tie": len(pairs)}, f"it always says {slot}"
