"""Strategies for numbers and texts that are like those in the examples."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from grader.authoring.inputs.literals import is_number
from grader.text import first_few

_FEW = 12  # numbers go at least this high, so that some have two digits
_MANY = 130  # far enough for the square of 11
_WIDE = 30  # in a wider range, equal numbers and small ones would be rare
_YEAR = 1000  # where all numbers are larger, small ones may make no sense
_FAMILIES = calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr
_ROMAN = "M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})"
_FIELD = re.compile(r"[0-9]+|[^\W\d_]+")


@dataclass(frozen=True)
class ValueShape:
    """A Hypothesis strategy, as source and in words."""

    code: str
    words: str


@dataclass(frozen=True)
class Leeway:
    """How far the values of one parameter may go beyond its examples."""

    least: int = 1  # 1, 0, or -1 to allow any negative number
    is_small: bool = False  # nothing may be larger than in the examples
    constants: Sequence[Any] = ()  # that the reference compares it with
    divisors: Sequence[int] = ()
    has_any_case: bool = False
    is_record: bool = False
    longest: int = 0
    is_roomy: bool = False  # a number may be well above the examples
    is_rounded: bool = False  # the reference rounds, so numbers need many digits


def numbers(seen: list[Any], leeway: Leeway, is_item: bool) -> ValueShape:
    """Return a strategy for the examples' range, which favours the reference's own limits."""
    marks = [each for each in leeway.constants if is_number(each) and not leeway.is_small]
    marks = [each for each in marks if each >= leeway.least or leeway.least < 0]
    low, high = floor(min(seen + marks)), ceil(max(seen + marks))
    is_share = high <= 1 and (len(seen) > 3 or any(type(each) is float for each in seen))
    if not (leeway.is_small or is_share or (len(marks) > 3 and not is_item)):
        high = max(high, _MANY if leeway.is_roomy else _FEW)
    if min(seen) < _YEAR:
        low = min(low, -high if is_share else -5) if leeway.least < 0 else min(low, leeway.least)
    if any(type(each) is float for each in seen):
        # Such fractions are exact, in whatever order they are added.
        steps = 4 if high > 2 and not leeway.is_rounded else 64
        first = 1 if (low == 1 and min(seen) < 1) or low == 0 < leeway.least else low * steps
        codes = [f"st.integers({first}, {high * steps}).map(lambda n: n / {steps})"]
        words = f"a number from {first / steps:g} to {high}"
        marks = [float(each) for each in marks]
    else:
        codes, words = [f"st.integers({low}, {high})"], f"a whole number from {low} to {high}"
        for divisor in leeway.divisors:
            marks += range(ceil(low / divisor) * divisor, high + 1, divisor)[:3]
        marks = [each for each in marks if type(each) is int and high - low > _FEW]
        if high - low > _WIDE:
            start = max(low, -3)
            codes.insert(0, f"st.integers({start}, {start + 9})")
    if marks:
        codes.append(f"st.sampled_from({sorted(set(marks))[:30]})")
    return ValueShape(" | ".join(codes), words)


def one_of(values: list[Any]) -> ValueShape:
    """Return a strategy for just these values."""
    written = list(dict.fromkeys(map(repr, values)))
    if len(written) == 1:
        return ValueShape(f"st.just({written[0]})", written[0])
    return ValueShape(f"st.sampled_from([{', '.join(written)}])", f"one of {first_few(written, 6)}")


def fixed_form(seen: list[str], leeway: Leeway, are_labels: bool) -> ValueShape | None:
    """Return a strategy for labels, numerals or texts of one pattern. Free text has none."""
    known = [each for each in leeway.constants if isinstance(each, str)]
    for family in _FAMILIES:
        if set(seen) <= set(names := [name for name in family if name]):
            return one_of([*seen, *(each for each in known if each in names), *names[:3]])
    if all(re.fullmatch(_ROMAN, each) for each in seen) and set("IVX") <= {*known}:
        code = f"st.from_regex({_ROMAN!r}, fullmatch=True).filter(bool)"
        return ValueShape(code, "a Roman numeral")
    folded = {each.lower() for each in seen if each}
    named = folded & {each.lower() for each in known}
    is_spelt_out = any(len(each) > 1 for each in folded) and all(len(each) < 2 for each in known)
    if named and 2 * len(named) >= len(folded) and not is_spelt_out:
        return one_of([*seen, *filter(None, known)])
    if all(re.fullmatch("0|[1-9][0-9]{0,3}", each) for each in seen) and set("".join(seen)) - {
        *"01"
    }:
        return _numeral(seen)
    if are_labels and all(each.isdigit() for each in seen):
        return _numeral(seen)
    return one_of(seen) if are_labels else _pattern(seen)


def _numeral(seen: list[str]) -> ValueShape:
    """Return a strategy for numerals. A few of them collide often, and some contain others."""
    values = sorted(map(int, seen))
    if any(each.startswith("0") and len(each) > 1 for each in seen):
        return one_of(seen)
    extra = [1, 2, 12] if values[0] < _YEAR else [values[0] + 1]
    return one_of([str(each) for each in sorted({*values, *extra})])


def _pattern(seen: list[str]) -> ValueShape | None:
    """Return a strategy for texts such as "12:30", whose fields vary between the same signs."""
    frames = {_FIELD.sub("{}", each.replace("{", "{{").replace("}", "}}")) for each in seen}
    frame = frames.pop()
    has_signs = bool(frame.replace("{}", "").strip(" .,!?")) or re.search(r"\d", seen[0])
    if frames or not has_signs or frame in ("", "{}") or "{}" not in frame:
        return None
    fields = []
    for column in zip(*map(_FIELD.findall, seen), strict=True):
        if all(each.isascii() and each.isdigit() for each in column):
            values, width = sorted(map(int, column)), min(map(len, column))
            written = f"'{{:0{width}}}'.format" if width > 1 else "str"
            fields.append(f"st.integers({values[0]}, {values[-1]}).map({written})")
        else:
            fields.append(one_of(list(column)).code)
    return ValueShape(
        f"st.builds({frame!r}.format, {', '.join(fields)})", f"a text like {seen[0]!r}"
    )


def alphabets(seen: list[str], leeway: Leeway) -> list[str]:
    """Return the characters of free text: first a few, so that they repeat, and then all."""
    counts = Counter("".join(seen) or "ab")
    known = [each for each in leeway.constants if isinstance(each, str) and " " not in each]
    characters = {*counts, *"".join(known)}
    for group in (ascii_lowercase, ascii_uppercase, digits):
        if len(characters & {*group}) > 4:
            characters |= {*group}
    few = {character for character, _ in counts.most_common(2)}
    if leeway.has_any_case:
        characters |= {each.swapcase() for each in characters if each.isascii()}
        few |= {min(few).swapcase()}
    return list(dict.fromkeys("".join(sorted(each)) for each in (few, characters)))


def characters_in_words(alphabet: str) -> str:
    for group in (ascii_lowercase, ascii_uppercase, digits):
        alphabet = alphabet.replace(group, f"{group[0]}-{group[-1]}")
    return repr(alphabet)
