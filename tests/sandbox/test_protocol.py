"""Whatever a child sends is a record of the declared types, or it is garbled."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader import GraderError
from grader.sandbox import calls, protocol
from grader.values import wire

REPLIES = protocol.Reply.__args__
scalars = st.none() | st.booleans() | st.integers(-2, 2) | st.text(max_size=2)
fields = st.lists(st.recursive(scalars, st.lists, max_leaves=4), max_size=7)


def decoded(*parts):
    return protocol.decode_reply(wire.pack(*parts)[wire.HEADER.size :])


def test_a_reply_survives():
    reply = protocol.Result(False, ["list", 1], None, True, -1, ["out", "err"])
    assert protocol.decode_reply(protocol.encode(reply)[wire.HEADER.size :]) == reply


@pytest.mark.parametrize(
    "parts",
    [
        ["Operate", "__call__", [], [], None],  # a request
        [["Ready"], True],
        ["Ready"],
        ["Ready", 1],
        ["Result", False, 1, None, 0, -1, []],
        ["Loaded", [1], []],
    ],
)
def test_a_forged_reply_is_garbled(parts):
    with pytest.raises(wire.Garbled):
        decoded(*parts)


@given(st.sampled_from(REPLIES), fields)
def test_any_fields_give_that_record_or_are_garbled(kind, values):
    with suppress(wire.Garbled):
        reply = decoded(kind.__name__, *values)
        assert type(reply) is kind and list(reply) == values


@pytest.mark.parametrize(
    "reply",
    [
        "'Result', True, 1, None, False, -1, []",
        "'Result', False, 6, ['update'], False, -1, []",
        "'Result', False, 6, None, False, 7, []",
        "'Result', False, ['Ref', 'YourObject', 7], None, False, -1, []",
        "'CallBack', 7, [], None",
        "'UseObject', '__call__', 1, 2, None",
        "'Ready', True",
    ],
)
def test_a_well_formed_reply_that_makes_no_sense_is_a_crash(course, reply):
    course.only("- {name: It, input: {xs: [6]}, expect: 6}")
    source = f"""
        import sys
        def total(xs):
            wire = sys.modules["grader.values.wire"]
            sys._getframe(2).f_locals["self"]._link.write(wire.pack({reply}))
    """
    assert course.verdicts(source) == ["crashed"]


@pytest.mark.parametrize("bug", [TypeError, ValueError, KeyError])
def test_a_bug_of_ours_is_not_a_garbled_link(course, monkeypatch, bug):
    def changed_argument(*_):
        raise bug

    monkeypatch.setattr(calls.Call, "changed_argument", changed_argument)
    with pytest.raises(GraderError, match="grade itself failed"):
        course.grade("def total(xs): return xs.pop()")
