"""The names of the files in a Canvas assignment's download, which can be read in several ways.

`team_1_4021_998877_total.py` could be user 4021's, or user 1's file `998877_total.py`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from grader.classroom.identity import words
from grader.classroom.lms.roster import Roster

_FILE = r"_((?P<attachment>\d+)_(?P<file>.+)|(?P<page>(text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon_[a-zA-Z0-9]+){_FILE}")
_AFTER_NAME = re.compile(rf"(?P<late>_LATE|_late)?_(?P<id>\d+){_FILE}")
_SHARED = 3  # letters that two names must share at one end, to pass for one person's


@dataclass(frozen=True)
class FileName:
    """One way to split a file's name."""

    name: str  # a student's or a group's
    late: bool
    id: str  # empty if the download is anonymous
    attachment: str
    file: str


def readings(entry: str) -> list[FileName]:
    """Return every way to read the name of a file, the one with the shortest `name` first."""
    if match := _ANONYMOUS.fullmatch(entry):
        return [_reading(match["name"], "", match)]
    return list(_splits(entry))


def likeliest_readings(entries: Collection[str], roster: Roster | None) -> dict[str, FileName]:
    """Choose a reading of each name, by the roster and by the download's other names."""
    names = {person.id: person.name for person in roster.people} if roster else {}
    options = {entry: found for entry in entries if (found := readings(entry))}
    # One assignment's files were uploaded at about one time, so their ids are about as long.
    lengths = {len(each[0].attachment) for each in options.values() if len(each) == 1} - {0}
    people = {(each[0].name, each[0].id) for each in options.values()}
    stems = Counter(name for name, _ in people)

    def is_a_groups_number(reading: FileName, following: FileName) -> bool:
        is_short = len(reading.id) <= 2 < min(len(following.id), len(following.attachment))
        return is_short or stems[reading.name] > max(1, len(people) / 2)

    def unlikeliness(reading: FileName, following: FileName | None) -> tuple[int, ...]:
        return (
            not _is_spelt_alike(reading.name, names.get(reading.id, "")),
            reading.id not in names,
            min((abs(len(reading.attachment) - length) for length in lengths), default=0),
            following is not None and is_a_groups_number(reading, following),
        )

    chosen = {}
    for entry, each in options.items():
        pairs = zip(each, [*each[1:], None], strict=True)
        chosen[entry] = min(pairs, key=lambda pair: unlikeliness(*pair))[0]
    return chosen


def groups_among(filed: Sequence[tuple[str, str]]) -> list[str]:
    """Return the keys that hold a group's name, given each with the name of the user it is under.

    One student who has a new first or last name makes no group.
    """
    names = [(key, key.rpartition("_")[0], own) for key, own in filed if own]
    others = [each for each in names if not _is_spelt_alike(*each[1:])]
    if len(others) > max(1, len(names) / 2):
        return [key for key, _, _ in others]
    return [key for key, name, own in others if not _shares_an_end(name, own)]


def _splits(entry: str) -> Iterator[FileName]:
    for cut in re.finditer("_", entry):
        name = entry[: cut.start()]
        match = _AFTER_NAME.fullmatch(entry, cut.start())
        if name and match and not name.endswith(("_LATE", "_late")):
            yield _reading(name, match["id"], match)


def _reading(name: str, id: str, match: re.Match[str]) -> FileName:
    file = match["file"] or match["page"]
    return FileName(name, bool(match["late"]), id, match["attachment"] or "", file)


def _is_spelt_alike(filed: str, name: str) -> bool:
    """Return whether a file's name has just the letters of a person's, in any order.

    Older downloads drop the letters that are not ASCII.
    """
    spellings = name, name.encode("ascii", "ignore").decode()
    return bool(name) and any(sorted(_letters(filed)) == sorted(_letters(s)) for s in spellings)


def _shares_an_end(filed: str, name: str) -> bool:
    letters = _letters(filed)
    return any(
        letters.startswith(word[:_SHARED]) or letters.endswith(word[-_SHARED:])
        for word in words(name).split()
        if len(word) > 1
    )


def _letters(name: str) -> str:
    return words(re.sub(r"[\W_]", "", name))
