"""Conversations that ended in a pass, kept so that the next child can be led through them cheaply.

A property knows a student only by the bytes that the child sends. If they are those of an earlier
pass, this is a pass too, and the property's own code need not run. The child still gets one message
at a time and runs every call, so it can tell no difference and learns nothing early.
"""

from dataclasses import dataclass, field
from typing import Any

from grader.sandbox.channel import Channel, Turn

MAX_BYTES = 8 << 20
_TURN_BYTES = 400  # what Python needs for one, besides its messages


@dataclass(slots=True)
class _Fork:
    starts_call: bool
    message: bytes
    after: dict[bytes, Any] = field(default_factory=dict)  # by reply: a _Fork, or the result


class Transcripts:
    """A tree, since right answers differ in small ways, such as the order of a dict's keys."""

    def __init__(self) -> None:
        self._top: dict[bytes, Any] = {}
        self._room = MAX_BYTES

    def __bool__(self) -> bool:
        return bool(self._top)

    def add(self, turns: list[Turn], result: object) -> None:
        size = sum(len(message) + len(reply) + _TURN_BYTES for _, message, reply in turns)
        if size > MAX_BYTES:
            return
        if size > self._room:  # start afresh: the common conversations soon come back
            self._top, self._room = {}, MAX_BYTES
        self._room -= size
        branches, reply = self._top, b""
        for starts_call, message, next_reply in turns:
            fork = branches.setdefault(reply, _Fork(starts_call, message))
            if not isinstance(fork, _Fork) or fork.message != message:
                return  # the property did something else this time
            branches, reply = fork.after, next_reply
        branches.setdefault(reply, result)

    def follow(self, channel: Channel) -> Any:
        """The result of the conversation that the child repeats, or None if it departs from all."""
        step = self._top.get(b"")
        while type(step) is _Fork:
            if step.starts_call:
                channel.start_call()
            channel.send(step.message)
            step = step.after.get(channel.receive_bytes())
        return step
