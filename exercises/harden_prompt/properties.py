"""What must hold for any cases. `solution` is your file."""

from hypothesis import given
from strategies import five_cases, tuning_cases, version_lists

from grader import check


@check(points=2, hint="Choose from the tuning results alone.")
@given(versions=version_lists, tuning=tuning_cases, held_out=five_cases, others=five_cases)
def test_no_peeking(solution, versions, tuning, held_out, others):
    """Other held-out cases never change the choice"""
    chosen = solution.harden(versions, tuning + held_out)["chosen"]
    assert solution.harden(versions, tuning + others)["chosen"] == chosen


@check(hint="Hold out the last five cases, however many there are.")
@given(versions=version_lists, tuning=tuning_cases, held_out=five_cases)
def test_table(solution, versions, tuning, held_out):
    """The table measures each version on the two parts apart"""
    table = solution.harden(versions, tuning + held_out)["table"]
    for version in versions:
        assert table[version]["tuning"] == solution.measure(version, tuning)
        assert table[version]["held_out"] == solution.measure(version, held_out)


@check(hint="Ask once for each case: this check puts another judge in place of the provided one.")
@given(cases=tuning_cases)
def test_judge_calls(solution, cases):
    """measure asks the judge about each case once"""
    calls = []

    def recording_judge(version, answer):
        calls.append((version, answer))
        return "PASS"

    cases = [{**case, "answer": f"A{number}"} for number, case in enumerate(cases)]
    solution.provide(judge=recording_judge)
    result = solution.measure("v9", cases)
    assert sorted(calls) == [("v9", case["answer"]) for case in cases], f"asked: {calls}"
    assert result["agreement"] == round(sum(c["human"] == "PASS" for c in cases) / len(cases), 3)
