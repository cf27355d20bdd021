"""mutants.yaml, where an author says which mutants count, and which no check could catch."""

from pathlib import Path

import yaml
from msgspec import Struct

from grader.authoring.mutants.slips import SLIP_KINDS, SlipKind
from grader.errors import ExerciseError
from grader.exercise import Exercise
from grader.exercise.yaml.document import Document


class Equivalent(Struct, frozen=True):
    """An item of `equivalent`: a mutant that no input could tell from the reference."""

    mutant: str
    why: str


class _File(Struct, frozen=True):
    equivalent: list[object] = []
    skip: str | None = None
    also_count: list[SlipKind] = []


class MutantsFile(Struct, frozen=True, kw_only=True):
    """The content of mutants.yaml, with its defaults."""

    skip: str | None = None  # the reason to make no mutants
    also_count: list[SlipKind] = []
    reasons: dict[str, str] = {}  # by the name of each equivalent mutant

    def counts(self, kind: str) -> bool:
        """Return whether a survivor of this kind fails the exercise."""
        return kind not in SLIP_KINDS or kind in self.also_count


def mutants_path(exercise: Exercise) -> Path:
    return exercise.solutions_folder / "mutants.yaml"


def read_mutants_file(exercise: Exercise) -> MutantsFile:
    """Read the exercise's mutants.yaml, if it has one. Raises an ExerciseError for its faults."""
    path, problems, reasons = mutants_path(exercise), list[str](), {}
    if not path.is_file():
        return MutantsFile()
    document = Document(path, exercise.shown(path), problems, text_keys=["why"])
    whole = document.read(document.root, _File) if document.root else _File()
    if whole and whole.equivalent:
        assert isinstance(document.root, yaml.MappingNode)
        [items] = [value for key, value in document.root.value if key.value == "equivalent"]
        for node in items.value:
            if entry := document.read(node, Equivalent):
                reasons[entry.mutant.strip()] = entry.why
                if not entry.why:
                    document.complain(node, "`why` is empty. Say why no input can tell.", "why")
    if problems or not whole:
        raise ExerciseError("\n".join(problems))
    return MutantsFile(skip=whole.skip, also_count=whole.also_count, reasons=reasons)


def entry_for(name: str) -> str:
    """Return an item of `equivalent` to paste. It is refused until its `why` is filled in."""
    return f"- mutant: |-\n    {name}\n  why:"  # a block, in which nothing needs escaping
