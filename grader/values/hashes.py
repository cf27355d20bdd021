"""Hashes that are the same for values that compare as equal, near enough."""

from typing import Any

from grader.storage import digest
from grader.values import CONTAINERS, SETS, parts_of, value_type
from grader.values.show import TOO_MANY_DIGITS

_MAX_CANONICAL_LENGTH = 80_000_000  # roughly; writing that much takes a second and 200 MB


def content_hash(value: Any) -> str:
    """Hash a value, to tell it from others within one version of grade. The cost is linear."""
    return digest(_condensed(value))


def value_hash(value: Any) -> str:
    """Hash a value for a signature. Students' copies store these, so they must not change.

    The text behind one doubles with each level of dicts or sets. Where it would be too long to
    write, which is beyond about 22 levels, the content's hash stands in.
    """
    if _canonical_is_too_long(value):
        return content_hash(value)
    return digest(_canonical(value))


def _condensed(value: Any) -> Any:
    """Replace each container by a hash, so that nothing in it is written a second time."""
    if (registered := value_type(value)) and registered.content_hash:
        return registered.content_hash(value)
    if not isinstance(value, CONTAINERS):
        return _canonical_single(value)
    parts = list(map(_condensed, parts_of(value)))
    if isinstance(value, dict):
        entries = zip(parts[::2], parts[1::2], strict=True)
        return digest("dict", sorted(map(ascii, entries)))
    if isinstance(value, SETS):
        return digest("set", sorted(map(ascii, parts)))
    return digest(type(value).__name__, parts)


def _canonical(value: Any) -> Any:
    """Return a form of the value whose `repr` depends neither on order nor on rounding errors."""
    if isinstance(value, dict):
        return "dict", sorted(ascii(_canonical(item)) for item in value.items())
    if isinstance(value, SETS):
        return "set", sorted(ascii(_canonical(item)) for item in value)
    if isinstance(value, list | tuple):
        return type(value).__name__, list(map(_canonical, value))
    return _canonical_single(value)


def _canonical_single(value: Any) -> Any:
    if isinstance(value, float):
        value = float(f"{value:.9g}") if not value.is_integer() else value
        return hex(int(value)) if value.is_integer() else value
    if isinstance(value, int):
        return hex(value)
    if (registered := value_type(value)) and registered.summary:
        return registered.summary(value)
    try:
        return repr(value)
    except (ValueError, ArithmeticError):  # the second is from sorting a Counter of NaNs
        return TOO_MANY_DIGITS


def _canonical_is_too_long(value: Any) -> bool:
    """Whether the text of `_canonical(value)` would be too long to write.

    Each dict or set quotes the text of its parts, which doubles every quote and backslash.
    """
    length = 0
    waiting = [([value], 1)]  # parts, and how many characters each of their quotes becomes
    while waiting and length <= _MAX_CANONICAL_LENGTH:
        parts, growth = waiting.pop()
        for part in parts:
            if isinstance(part, CONTAINERS):
                quotes_parts = isinstance(part, (dict, *SETS))
                waiting.append((list(parts_of(part)), 2 * growth if quotes_parts else growth))
                length += 2 * growth
            elif isinstance(part, int | float) or _has_summary(part):
                length += 2 * growth
            else:
                text = ascii(_canonical_single(part))
                length += len(text) + growth * sum(map(text.count, "\\'\""))
    return length > _MAX_CANONICAL_LENGTH


def _has_summary(value: Any) -> bool:
    registered = value_type(value)
    return bool(registered and registered.summary)
