"""Values as text. It is the same in every run, whatever the hash seed."""

from os.path import commonprefix
from typing import Any

from msgspec import Struct

from grader.values.types import value_type

_CONTEXT = 160


class Marked(Struct, frozen=True):
    """A value as text, split around its first difference from another."""

    before: str
    marked: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.marked + self.after


class Verbatim(str):
    """Text that is shown without quotes, in place of a value."""

    def __repr__(self) -> str:
        return str(self)


def show(value: Any, limit: int = 2000) -> str:
    """A value as Python writes it, cut at the limit."""
    text = whole_text(value)
    return text if len(text) <= limit else text[:limit] + "…"


def whole_text(value: Any) -> str:
    try:
        return repr(_steady(value))
    except ValueError:
        return "<a number with too many digits to show>"


def _steady(value: Any) -> Any:
    """A copy in which sets are sorted, and registered types show themselves."""
    kind = type(value)
    if kind is list or kind is tuple:
        return kind(map(_steady, value))
    if kind is dict:
        return {_steady(key): _steady(item) for key, item in value.items()}
    if kind in (set, frozenset) and value:
        numeric = all(type(item) in (int, float) for item in value)
        items = ", ".join(map(whole_text, sorted(value, key=None if numeric else whole_text)))
        return Verbatim(f"{{{items}}}" if kind is set else f"frozenset({{{items}}})")
    if (registered := value_type(value)) and registered.show:
        return Verbatim(registered.show(value))
    return value


def highlight(expected: Any, actual: Any, path: tuple[Any, ...]) -> tuple[Marked, Marked]:
    """Both values as text, cut around the difference at `path` and never through it."""
    around_expected, expected_part = _cut_out(expected, path)
    around_actual, actual_part = _cut_out(actual, path)
    texts = whole_text(expected_part), whole_text(actual_part)
    is_sequence = isinstance(expected_part, str | bytes | list | tuple)
    shared = len(commonprefix(texts)) if is_sequence else 0
    return _marked(around_expected, texts[0], shared), _marked(around_actual, texts[1], shared)


def _cut_out(value: Any, path: tuple[Any, ...]) -> tuple[Any, Any]:
    """The value with a hole at `path`, and what was there."""
    if not path:
        return Verbatim("\0"), value
    copy: Any = dict(value) if isinstance(value, dict) else list(value)
    copy[path[0]], part = _cut_out(value[path[0]], path[1:])
    return tuple(copy) if isinstance(value, tuple) else copy, part


def _marked(around: Any, part: str, shared: int) -> Marked:
    before, _, after = whole_text(around).partition("\0")
    before, part = before + part[:shared], part[shared:]
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT // 2 :]
    if len(part) > _CONTEXT:
        return Marked(before, part[:_CONTEXT], "…")
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT] + "…"
    return Marked(before, part, after)
