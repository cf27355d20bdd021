"""The data in arrays, as text in a message. Both sides import this module.

It is cheap to read, so a message may hold far more of it than of anything else.
"""

import binascii
import re
from typing import Any

from grader.values.value_type import NoCopy

MAX_WEIGHT = 48 << 20  # of the arrays and frames in one value

_MARK = "base64:"
# Whatever is forged, a match ends at a quote, and so lies within one of JSON's strings.
_IN_JSON = re.compile(rb'"%s[^"]{200,}' % _MARK.encode())


def to_text(data: bytes) -> str:
    return _MARK + binascii.b2a_base64(data, newline=False).decode()


def from_text(text: str) -> bytes:
    return binascii.a2b_base64(text[len(_MARK) :])


def size_among(parts: tuple[Any, ...]) -> int:
    """The bytes that these parts of a value stand for."""
    return sum(len(part) for part in parts if type(part) is str) * 3 // 4


def size_in(message: bytes | bytearray) -> int:
    """How many of a message's bytes are such text."""
    return sum(found.end() - found.start() for found in _IN_JSON.finditer(message))


def refuse_heavy(weight: int) -> None:
    if weight > MAX_WEIGHT:
        raise NoCopy(f"holds over {MAX_WEIGHT >> 20} MB of arrays and data frames")
