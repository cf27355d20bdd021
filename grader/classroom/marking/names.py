"""Telling which student or check the instructor means, in a file that they typed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches

from grader.classroom.identity import Directory, Identity, folded, identity_of
from grader.classroom.records import ListedCheck, Student
from grader.errors import UsageError

TOTAL = "total"  # in place of a check
_TOTAL_ID = "exercise/total"  # for an exercise that has a check called total
BONUS = "exercise/bonus"  # points on top of the rest
_BONUS_NAME = "bonus"  # unless a check is called that, as marks from before bonuses may count on


class StudentNames:
    """A look-up of students by their key, or by a name, id or address that is theirs alone."""

    def __init__(
        self, students: Sequence[Student], former: Collection[str], renamed: Mapping[str, str]
    ) -> None:
        """Index the present students, and the `former` ones of earlier downloads.

        What the instructor said of a former student may stay in the files. `renamed` gives the
        present key for each key that has changed.
        """
        self._keys = {student.key for student in students} | set(former)
        self._by_key = _index([*((key, key) for key in self._keys), *renamed.items()])
        # Within one class folder, Moodle's number for a participant is an id too.
        self._directory = Directory(
            (each.key, identity_of(each) | Identity.of(each.name, {each.lms: each.lms_id}))
            for each in students
        )

    def key_of(self, typed: str) -> str:
        """Return the key of the student who is meant. Raise a UsageError unless just one fits."""
        if not typed:
            raise UsageError("the student is missing.")
        if typed in self._keys and not self._may_have_lost_zeros(typed):
            return typed
        if typed.startswith("'") and typed[1:] in self._keys:
            return typed[1:]
        bare = typed.removeprefix("'")
        found = sorted(self._by_key.get(folded(bare)) or self._directory.typed(bare))
        if len(found) > 1:
            example = self.spelling(found[0])
            raise UsageError(f"`{typed}` could be {' or '.join(found)}. Write it as `{example}`.")
        if not found:
            advice = _closest(typed, self._keys) or "Copy the `student` cell from grades.csv."
            raise UsageError(f"there is no student `{typed}`. {advice}")
        return found[0]

    def spelling(self, key: str) -> str:
        """Return a key written so that it can be taken for no other."""
        return f"'{key}" if self._may_have_lost_zeros(key) else key

    def _may_have_lost_zeros(self, key: str) -> bool:
        return key.isdecimal() and key[0] != "0" and len(self._by_key[folded(key)]) > 1


class ItemNames:
    """A look-up of items: `total`, `bonus`, or a check by its id or by a name that is its alone."""

    def __init__(self, checks: Sequence[ListedCheck]) -> None:
        self._names = {check.id: check.name for check in checks}
        named = [(check.name, check.id) for check in checks]
        self._by_name = _index([*named, (TOTAL, TOTAL)])
        self._by_name.setdefault(_BONUS_NAME, {BONUS})
        self._names[BONUS] = _BONUS_NAME

    def id_of(self, typed: str) -> str:
        """Return the id of the item that is meant. Raise a UsageError unless just one fits."""
        if not typed:
            raise UsageError(f"the item is missing. Give a check's name, or `{TOTAL}`.")
        if typed in self._names:
            return typed
        if folded(typed) in (_TOTAL_ID, BONUS):
            return BONUS if folded(typed) == BONUS else TOTAL
        found = sorted(self._by_name.get(folded(typed), ()))
        if len(found) > 1:
            ids = " or ".join(f"`{id}`" for id in found if id != TOTAL)
            if TOTAL in found:
                raise UsageError(
                    f"a check is called `{typed}` too. Write {ids} for the check, or "
                    f"`{_TOTAL_ID}` for the whole score."
                )
            raise UsageError(f"several checks are called `{typed}`. Write {ids}.")
        if not found:
            known = [*self._names.values(), TOTAL]
            advice = _closest(typed, known) or f"Give a check's name or id, or `{TOTAL}`."
            raise UsageError(f"there is no check `{typed}`. {advice}")
        return found[0]

    def spelling(self, id: str) -> str:
        """Return an item's name, or its id if the name could be taken for another's."""
        name = self._names.get(id, TOTAL)
        is_an_id = name in self._names or folded(name) == _TOTAL_ID
        if self._by_name[folded(name)] == {id} and not is_an_id:
            return name
        return _TOTAL_ID if id == TOTAL else id


def _index(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    index = defaultdict(set)
    for name, owner in pairs:
        if name:
            index[folded(name)].add(owner)
    return dict(index)


def _closest(typed: str, known: Iterable[str]) -> str:
    close = get_close_matches(typed[:100], sorted(known), n=1)
    return f"Did you mean `{close[0]}`?" if close else ""
