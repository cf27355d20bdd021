"""Saying how two texts differ, where the eye can't tell."""

import unicodedata
from functools import lru_cache
from itertools import compress, takewhile
from typing import Any

from grader.text import shared_length
from grader.values import CONTAINERS, parts_of
from grader.values.show import show

_SHORT = 40  # two texts of this length together are shown whole
_MAX_SEARCHES = 10
_CONTROLS = {"\t": "TAB", "\n": "LINE FEED", "\r": "CARRIAGE RETURN"}  # Unicode gives them no name
_ALIKE_IN_ASCII = set("Il1|"), set("O0"), set("'`")


def text_problem(expected: str, actual: str) -> str:
    """Say how two unequal texts differ, naming the characters if they could be confused."""
    at, ours, theirs = _first_difference(expected, actual)
    is_plain = _plainly_differ(ours, theirs)
    describe = _quoted if is_plain else _code_points
    where = f"differs at position {at}: expected {describe(ours)}, but got {describe(theirs)}"
    if len(expected) + len(actual) > _SHORT:
        return f"the text {where}"
    both = f"expected {show(expected, 60)}, but got {show(actual, 60)}"
    return both if is_plain else f"{both}. The text {where}"


def look_alikes(left: Any, right: Any) -> str | None:
    """Point out a text in one value that could be taken for a text in the other, if any."""
    ours, theirs = _texts_in(left), _texts_in(right)
    candidates = [(text, _outline(text)) for text in sorted(theirs - ours)]
    for text in sorted(ours - theirs)[:_MAX_SEARCHES]:
        outline = _outline(text)
        for other, other_outline in candidates:
            if len(outline) == len(other_outline) and all(map(_alike, outline, other_outline)):
                at, first, second = _first_difference(text, other)
                return (
                    f"{show(text, 40)} and {show(other, 40)} differ at position {at}: "
                    f"{_code_points(first)} against {_code_points(second)}"
                )
    return None


def look_alike_among(item: Any, others: list[Any]) -> str | None:
    """Point out a look-alike of a text in the item, among the others that are most like it.

    Those are the ones that have the most texts in common with it.
    """
    ours = _texts_in(item)
    shared = [len(ours & _texts_in(other)) for other in others]
    most = max(shared, default=0)
    return look_alikes(item, list(compress(others, (count == most for count in shared))))


def _first_difference(first: str, second: str) -> tuple[int, str, str]:
    at = shared_length(first, second)
    return at, _letter_at(first, at), _letter_at(second, at)


def _letter_at(text: str, at: int) -> str:
    """Return the character at a position, with the accents that are drawn on it."""
    accents = takewhile(unicodedata.combining, text[at + 1 : at + 4])
    return text[at : at + 1] + "".join(accents)


def _plainly_differ(first: str, second: str) -> bool:
    characters = set(first + second)
    if first and second and any(characters <= group for group in _ALIKE_IN_ASCII):
        return False
    return all("!" <= character <= "~" for character in characters)


def _quoted(letter: str) -> str:
    return repr(letter) if letter else "the end"


def _code_points(letter: str) -> str:
    names = [f"U+{ord(character):04X} {_name(character)}".strip() for character in letter]
    return " + ".join(names) or "the end"


def _name(character: str) -> str:
    return unicodedata.name(character, _CONTROLS.get(character, ""))


def _texts_in(value: Any) -> set[str]:
    texts, waiting = set(), [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            texts.add(part)
        elif isinstance(part, CONTAINERS):
            waiting += parts_of(part)
    return texts


def _outline(text: str) -> str:
    """Return a text without accents, spaces and what can't be seen."""
    # A character at a time, since normalising a long run of accents takes quadratic time.
    return "".join(map(_character_outline, text))


@lru_cache(maxsize=4096)
def _character_outline(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character)
    return "".join(part for part in parts if unicodedata.category(part)[0] not in "CMZ")


@lru_cache(maxsize=4096)
def _alike(first: str, second: str) -> bool:
    """Whether two characters could be confused.

    It errs towards yes: any two letters of different scripts, or two signs not both ASCII.
    """
    if first == second or (first + second).isascii():
        return first == second or not _plainly_differ(first, second)
    if first.isalpha() and second.isalpha():
        return _script(first) != _script(second)
    return not ((first + second).isalnum() or first.isdigit() or second.isdigit())


def _script(letter: str) -> str:
    return _name(letter).partition(" ")[0]
