from hypothesis import given
from strategies import five_cases, tuning_cases, version_lists

from grader import check


@check(hint="Ties follow the order of versions, and overfits is about the chosen version only.")
@given(versions=version_lists, tuning=tuning_cases, held_out=five_cases)
def test_any_cases(solution, reference, versions, tuning, held_out):
    """The result is right for any versions and cases"""
    cases = tuning + held_out
    assert solution.harden(versions, cases) == reference.harden(versions, cases)
