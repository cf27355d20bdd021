"""Deciding who is who, for a download, a roster, the gradebook and the instructor's own files.

An id or an email outranks a name, and a name never matches where those disagree. Each answer is
everyone who fits, so that no caller has to guess.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from grader.classroom.records import Student

Who = TypeVar("Who", bound=Hashable)

# The kinds of id that mean the same outside one LMS. The kind of an LMS's own id is its name.
NUMBER, LOGIN, EMAIL, LISTED = "number", "login", "email", "listed"  # LISTED: in a plain roster
PORTABLE = frozenset({NUMBER, LOGIN, EMAIL, LISTED})

ANONYMOUS = "Participant"  # the one name that Moodle's blind marking gives everyone


@dataclass(frozen=True)
class Identity:
    """What is known of a person: a name, and the ids that hold in every assignment of a course."""

    name: str = ""
    ids: frozenset[tuple[str, str]] = frozenset()  # each is a kind and a value

    @classmethod
    def of(cls, name: str, ids: Mapping[str, str]) -> "Identity":
        """Make an identity from a value for each kind of id. Empty values are left out."""
        known = frozenset((kind, value.casefold()) for kind, value in ids.items() if value)
        return cls("" if name == ANONYMOUS else name, known)

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _ in self.ids}

    def __or__(self, other: "Identity") -> "Identity":
        return Identity(self.name or other.name, self.ids | other.ids)

    def disagreements(self, other: "Identity") -> set[str]:
        """Return the kinds of id that both have, with different values.

        A student number that a spreadsheet has robbed of its leading zeros is no other's.
        """
        mine, theirs = (
            {(kind, folded(value) if kind == NUMBER else value) for kind, value in each.ids}
            for each in (self, other)
        )
        return (self.kinds & other.kinds) - {kind for kind, _ in mine & theirs}

    def is_surely_not(self, other: "Identity") -> bool:
        """Return whether an LMS tells the two apart. An email may merely have changed."""
        return bool(self.disagreements(other) - PORTABLE)


def identity_of(student: Student) -> Identity:
    """Return what the download and the roster say of a student."""
    ids = {EMAIL: student.email} if student.email else {}
    # Moodle numbers people anew for each assignment, and Gradescope has no id of its own.
    if student.lms_id and student.lms not in ("", "moodle", "gradescope"):
        ids[student.lms] = student.lms_id
    return Identity.of(student.name, student.ids | ids)


@dataclass(frozen=True)
class Candidates(Generic[Who]):
    """Everyone that somebody could be."""

    fitting: set[Who] = field(default_factory=set)
    namesakes: set[Who] = field(default_factory=set)  # the name fits, but an email or login doesn't

    @property
    def certain(self) -> Who | None:
        """The one person who fits, if there is just one."""
        return next(iter(self.fitting)) if len(self.fitting) == 1 else None


class Directory(Generic[Who]):
    """An index of people by their ids and names."""

    def __init__(self, people: Iterable[tuple[Who, Identity]] = ()) -> None:
        self._identities: dict[Who, Identity] = {}
        self._by_id: dict[str, set[Who]] = defaultdict(set)
        self._by_words: dict[str, set[Who]] = defaultdict(set)
        for who, identity in people:
            self.add(who, identity)

    def add(self, who: Who, identity: Identity) -> None:
        """Add a person, or more of what is known of them."""
        self._identities[who] = self._identities.get(who, identity) | identity
        self._by_words[words(identity.name)].add(who)
        for _, value in identity.ids:
            self._by_id[folded(value)].add(who)
            for alias in (value, value.partition("@")[0]):
                self._by_words[words(alias)].add(who)
        self._by_words.pop("", None)

    def by_ids(self, identity: Identity) -> set[Who]:
        """Return the people who share an id with this identity. An LMS's own id decides alone."""
        own, portable = set[Who](), set[Who]()
        for kind, value in identity.ids:
            for who in self._by_id.get(folded(value), ()):
                other = self._identities[who]
                kinds = {each for each, same in other.ids if same == value}
                if kind in PORTABLE and kinds & PORTABLE and not identity.is_surely_not(other):
                    portable.add(who)
                elif kind not in PORTABLE and kind in kinds:
                    own.add(who)
        found = own or portable
        # Two people may share an email, and then their names tell them apart.
        return found & self._by_words.get(words(identity.name), set()) or found

    def find(self, identity: Identity, *labels: str) -> Candidates[Who]:
        """Match somebody by their ids, or else by a label or by their name.

        A label, such as the name of a file, may be an id or a name, however punctuated.
        """
        if found := self.by_ids(identity):
            return Candidates(found)
        for label in (*labels, identity.name):
            if found := self._labelled(label):
                known = {who: self._identities[who] for who in found}
                found = {who for who in found if not identity.is_surely_not(known[who])}
                namesakes = {who for who in found if identity.disagreements(known[who])}
                return Candidates(found - namesakes, namesakes)
        return Candidates()

    def typed(self, text: str) -> set[Who]:
        """Return the people whom an instructor may mean by this id, or else by this whole name."""
        if found := self._by_id.get(folded(text)):
            return found
        alike = self._by_words.get(words(text), set())
        alike = {who for who in alike if words(self._identities[who].name) == words(text)}
        return {who for who in alike if folded(self._identities[who].name) == folded(text)} or alike

    def _labelled(self, label: str) -> set[Who]:
        if found := self._with_id(label) or self._by_words.get(words(label)):
            return found
        # Some sites put a login or a student number beside the name.
        return {
            who
            for word in label.split()
            for who in self._with_id(word)
            if words(self._identities[who].name) == words(label.replace(word, "", 1))
        }

    def _with_id(self, text: str) -> set[Who]:
        return {
            who
            for who in self._by_id.get(folded(text), ())
            if any(value == text.casefold() for _, value in self._identities[who].ids)
        }


def lasting_ids(students: Sequence[Student]) -> dict[str, str]:
    """Return a word for who each key stands for, which stays when a new download changes the key.

    Those who can't be told from a classmate are left out. Class folders store these words.
    """
    people = {}
    for student in students:
        if student.lms == "moodle" and student.email:
            people[student.key] = student.email.casefold()
        elif student.lms_id and student.lms != "moodle":
            people[student.key] = f"{student.lms}:{student.lms_id.casefold()}"
        elif student.roster_id:  # with the name, since Moodle numbers people anew
            people[student.key] = f"{student.name}:{student.roster_id}"
    claims = Counter(people.values())
    return {key: person for key, person in people.items() if claims[person] == 1}


def anonymous_ids(students: Sequence[Student]) -> dict[str, str]:
    """Return each student's key, by the lasting id that they had if Moodle once hid their name."""
    listed = [each for each in students if each.lms == "moodle" and each.roster_id]
    return {f"{ANONYMOUS}:{student.roster_id}": student.key for student in listed}


def words(name: str) -> str:
    """Normalise a name, so that "Núñez, José" and "jose_nunez" are equal."""
    decomposed = unicodedata.normalize("NFKD", name)
    bare = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    bare = re.sub(r"['\u2019]", "", bare.casefold())
    found = re.findall(r"[^\W_]+", bare)
    if not any(word.isdigit() for word in found):  # the parts of an id keep their order
        found.sort()
    return " ".join(found)


def folded(text: str) -> str:
    """Drop what typing or a spreadsheet changes: case, spacing, apostrophes and leading zeros."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    text = " ".join(text.split())
    return text.lstrip("0") if text.isdecimal() else text
