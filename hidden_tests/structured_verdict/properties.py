import json

from hypothesis import given
from hypothesis import strategies as st
from strategies import verdicts

from grader import check

UNREADABLE = {"verdict": "UNREADABLE", "reason": ""}


@check(hint="Don't repair broken JSON, and don't search the text for a word.")
@given(verdict=verdicts, lost=st.integers(1, 45))
def test_cut_off(solution, verdict, lost):
    """A reply that is cut off anywhere is unreadable"""
    assert solution.parse_verdict(json.dumps(verdict)[:-lost]) == UNREADABLE


@check(hint="Read every object before you decide.")
@given(found=st.lists(verdicts, min_size=1, max_size=3))
def test_several_objects(solution, found):
    """Several verdicts are readable only if they agree"""
    agree = len({item["verdict"] for item in found}) == 1
    result = solution.parse_verdict("\n".join(map(json.dumps, found)))
    assert result == (found[0] if agree else UNREADABLE)
