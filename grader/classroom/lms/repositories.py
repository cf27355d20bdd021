"""Telling whose each repository is. Its name is the assignment's, and then its owner's."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from grader.classroom.identity import PORTABLE
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.records import Student


def owners(students: list[Student], roster: Roster) -> dict[str, Person]:
    """Return the person whose login or other id ends each key, after a start that most share."""
    people: dict[str, set[Person]] = defaultdict(set)
    for person in roster.people:
        for kind, value in person.ids.items():
            if kind in PORTABLE:
                people[slug(value.partition("@")[0])].add(person)
    names = owners_names([student.key for student in students], people)
    # `mary-ann` beside `bob` and `cy` is no repository of ann's.
    if 2 * len(names) <= len(students):
        return {}
    return {key: next(iter(people[name])) for key, name in names.items() if len(people[name]) == 1}


def owners_names(repositories: list[str], known: Collection[str]) -> dict[str, str]:
    """Return what is left of each name without the assignment's, for those that start with it.

    The assignment's name is the start that leaves the most `known` owners, unless two tie.
    """
    splits = {name: dict(_splits(name)) for name in repositories}
    starts = (start for each in splits.values() for start, rest in each.items() if rest in known)
    best = Counter(starts).most_common(2)
    if not best or (len(best) == 2 and best[0][1] == best[1][1]):
        return {}
    start = best[0][0]
    return {name: each[start] for name, each in splits.items() if start in each}


def slug(name: str) -> str:
    """Return a name as it is written in a repository's."""
    return re.sub(r"\W+", "-", name.casefold()).strip("-")


def _splits(repository: str) -> Iterator[tuple[str, str]]:
    """Yield each way to split a name into an assignment and an owner. Both may hold hyphens."""
    parts = slug(repository).split("-")
    for cut in range(len(parts)):
        yield "-".join(parts[:cut]), "-".join(parts[cut:])
