"""A property's examples as bytes, so that they are drawn once and replayed for each student."""

import pickle
from collections.abc import Hashable
from typing import Any

from grader.values import wire


def encode_example(drawn: dict[str, Any]) -> bytes:
    """Write an example of plain data. Only pickle keeps two parts that are one object."""
    containers: list[Any] = []

    def refuse(value: Any) -> None:
        raise wire.WireError

    def note(part: Any) -> None:
        if not isinstance(part, Hashable):
            containers.append(part)

    parts = [wire.flatten(drawn, refuse, share=note)]
    if len(set(map(id, containers))) < len(containers):
        parts.append(wire.to_bulk(pickle.dumps(drawn)))
    return wire.pack(*parts)[wire.HEADER.size :]


def decode_example(example: bytes) -> dict[str, Any]:
    """Return a new copy of an example. Only an author's own strategies ever wrote one."""
    flat, *pickled = wire.unpack(example)
    drawn: dict[str, Any] = pickle.loads(wire.from_bulk(*pickled)) if pickled else wire.revive(flat)
    return drawn
