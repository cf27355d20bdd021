"""Comparing texts where a case lets capitals, spacing or the last digits of numbers differ."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal, DecimalException
from itertools import chain, repeat
from typing import NamedTuple

NUMBER = re.compile(
    r"""
    (?: (?<![^\s:;=>|*/'"(\[{,$€£]) [-\u2212] [$€£]? )?  # in `1-5` the dash is no sign
    (?: (?<![,\d]) [1-9]\d{0,2} (?:,\d{3})+ (?!\d|,[^\s"'])  # thousands, and not a row of a table
      | \d+ (?:_\d{3})*
      | (?<![\w.]) (?=\.\d)
    )
    (?:\.\d+)* (?:[eE][-+]?\d+)?
    """,
    re.VERBOSE,
)
_HOLE = "\ue000"  # where a number stood
_AFTER_A_DASH = re.compile(rf"(?:(?<=[-\u2212])|(?<=[-\u2212][$€£]))[$€£]?{_HOLE}")
_GAP = re.compile(r"[^\S\n]+")
_GAP_NOT_BETWEEN_WORDS = re.compile(r"(?<![^\W\d]) | (?![^\W\d])")
_GAP_BESIDE_A_SIGN = re.compile(r"(?<![\w.]) | (?![\w.])")
_EMPTY_LINES = re.compile(r"\n\n+")


class _Outline(NamedTuple):
    """A text without what is ignored, and with its numbers taken out."""

    words: str
    numbers: list[str]

    def is_inside_a_word(self, at: int) -> bool:
        return at > 0 and all(each.lower() != each.upper() for each in self.words[at - 1 : at + 1])


class Leniency(NamedTuple):
    """What a case lets differ. By default that is nothing."""

    ignore: Collection[str] = ()
    tolerance: float | None = None

    @property
    def is_strict(self) -> bool:
        return not self.ignore and self.tolerance is None

    @property
    def allowance(self) -> str | None:
        """What may differ, so that a student looks for the fault elsewhere."""
        said = ["Capital letters don't matter."] * ("case" in self.ignore)
        said += ["Spacing doesn't matter."] * self._any_spacing
        said += [f"Numbers may be off by {self.tolerance:g}."] if self.tolerance else []
        return " ".join(said) or None

    def lines(self, text: str) -> Iterator[tuple[int, str | None]]:
        """Yield the lines of a `tidied` text that count, with their numbers, and then None."""
        lines = text.split("\n")[:-1]
        counted = (each for each in enumerate(lines) if each[1].strip() or not self._any_spacing)
        return chain(counted, repeat((len(lines), None)))

    def accepts(self, expected: str, actual: str) -> bool:
        """Return whether one line will do for another."""
        if expected == actual or self.is_strict:
            return expected == actual
        for closed_up in self._readings:
            ours, theirs = self._outline(expected, closed_up), self._outline(actual, closed_up)
            if ours.words == theirs.words and self._are_near(ours.numbers, theirs.numbers):
                return True
        return False

    def count_in_order(self, pieces: Sequence[str], text: str) -> int:
        """Return how many of the pieces, from the first, are found in a text in this order."""
        return max(self._count_in_order(pieces, text, closed_up) for closed_up in self._readings)

    def _count_in_order(self, pieces: Sequence[str], text: str, closed_up: bool) -> int:
        whole, end, numbers_before = self._outline(text, closed_up), 0, 0
        for count, written in enumerate(pieces):
            piece, start = self._outline(written, closed_up), end
            # Or `Valid` would be found in `Invalid`, and ` valid` too.
            starts_a_word = (written[:1].isupper() or written[:1] == " ") and written not in text
            while (at := whole.words.find(piece.words, start)) >= 0:
                numbers_before += whole.words.count(_HOLE, start, at)
                theirs = whole.numbers[numbers_before : numbers_before + len(piece.numbers)]
                may_lack_a_sign = closed_up and _AFTER_A_DASH.match(whole.words, at)
                is_cut = may_lack_a_sign or (starts_a_word and whole.is_inside_a_word(at))
                if not is_cut and self._are_near(piece.numbers, theirs):
                    break
                start, numbers_before = at + 1, numbers_before + (whole.words[at] == _HOLE)
            else:
                return count
            end, numbers_before = at + len(piece.words), numbers_before + len(piece.numbers)
        return len(pieces)

    @property
    def _readings(self) -> list[bool]:
        """Whether to close texts up. Spacing changes what is read as a number: `[100,200]`."""
        return [False, True] if self._any_spacing else [False]

    @property
    def _any_spacing(self) -> bool:
        return "spacing" in self.ignore

    def _plain(self, text: str) -> str:
        text = text.casefold() if "case" in self.ignore else text
        return _GAP.sub(" ", text) if self._any_spacing else text

    def _outline(self, text: str, closed_up: bool) -> _Outline:
        text, numbers = self._plain(text).replace(_HOLE, "\ufffd"), list[str]()
        if closed_up:
            text = _GAP_BESIDE_A_SIGN.sub("", text)

        def take_out(number: re.Match[str]) -> str:
            numbers.append(re.sub("[$€£]", "", number[0]))
            return re.sub("[^$€£]", "", number[0]) + _HOLE

        words = NUMBER.sub(take_out, text)
        if self._any_spacing:
            words = _EMPTY_LINES.sub("\n", _GAP_NOT_BETWEEN_WORDS.sub("", words))
        return _Outline(words, numbers)

    def _are_near(self, ours: list[str], theirs: list[str]) -> bool:
        return all(map(self._is_near, ours, theirs))

    def _is_near(self, expected: str, actual: str) -> bool:
        if expected == actual or self.tolerance is None:
            return expected == actual
        try:  # in decimal, where 3.34 is exactly 0.01 from 3.33
            return abs(_value(expected) - _value(actual)) <= Decimal(str(self.tolerance))
        except DecimalException:  # such as the version 1.2.3
            return False


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "").replace("\u2212", "-"))
