"""mutants.yaml, where an author says which mutants no check could catch, and why."""

from pathlib import Path

import yaml
from msgspec import Struct

from grader.course.exercise import Exercise
from grader.course.yaml_files import Document
from grader.errors import ExerciseError


class Equivalent(Struct, frozen=True):
    mutant: str
    why: str


class _File(Struct, frozen=True):
    equivalent: list[object] = []
    skip: str | None = None


def equivalents_path(exercise: Exercise) -> Path:
    return exercise.solutions_folder / "mutants.yaml"


def read_equivalents(exercise: Exercise) -> tuple[str | None, dict[str, str]]:
    """The reason to make no mutants, if there is one, and each equivalent mutant's reason."""
    path, problems, reasons = equivalents_path(exercise), list[str](), {}
    if not path.is_file():
        return None, {}
    document = Document(path, exercise.shown(path), problems)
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
    return whole.skip, reasons


def entry_for(name: str) -> str:
    """An item of `equivalent`, to be pasted. It is refused until its `why` is filled in."""
    return f"- mutant: |-\n    {name}\n  why:"  # a block, in which nothing needs escaping
