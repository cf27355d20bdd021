"""Looking people up on a roster. Each answer is everyone who fits, so that nobody has to guess."""

import re
import unicodedata
from collections import defaultdict

from grader.classroom.lms.roster import Person, Roster


class Directory:
    """An index of a roster's people, by everything that a download may call them."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self._by_id: dict[str, set[Person]] = defaultdict(set)
        self._by_other_id: dict[str, set[Person]] = defaultdict(set)
        self._by_alias: dict[str, set[Person]] = defaultdict(set)
        for person in roster.people:
            self._by_id[person.id.casefold()].add(person)
            for other_id in person.other_ids:
                self._by_other_id[other_id.casefold()].add(person)
            for alias in (person.id, person.name, *person.other_ids):
                mailbox = alias.partition("@")[0]
                self._by_alias[words(alias)].add(person)
                self._by_alias[words(mailbox)].add(person)
        self._by_alias.pop("", None)

    def with_id(self, id: str) -> set[Person]:
        """Return the people who have this id in the roster's own LMS."""
        return self._by_id.get(id.casefold(), set())

    def with_other_id(self, id: str) -> set[Person]:
        """Return the people with exactly this login, email or student number, ignoring case."""
        return self._by_other_id.get(id.casefold(), set())

    def called(self, *aliases: str) -> set[Person]:
        """Return the people who go by the first of these that fits anyone, however punctuated."""
        for alias in aliases:
            if found := self._by_alias.get(words(alias)):
                return found
        return set()


def words(name: str) -> str:
    """Normalise a name, so that "Núñez, José" and "jose_nunez" are equal."""
    decomposed = unicodedata.normalize("NFKD", name)
    bare = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    bare = re.sub(r"['\u2019]", "", bare.casefold())
    found = re.findall(r"[^\W_]+", bare)
    if not any(word.isdigit() for word in found):  # the parts of an id keep their order
        found.sort()
    return " ".join(found)


def is_part_of(name: str, text: str) -> bool:
    """Return whether the text holds each word of the name, as when a site adds a login to it."""
    own = set(words(name).split())
    return bool(own) and own <= set(words(text).split())
