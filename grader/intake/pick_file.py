"""Choosing the file to grade among those that a student handed in, without ever guessing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from posixpath import splitext

from grader.intake.files import File, Unusable, open_zips

# What Canvas, browsers and file managers add to a name that is taken.
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}| \d+){1,3}$")
_NEVER_THE_ANSWER = re.compile(r"(provided|properties|conftest|setup|__init__|test_.*|.*_test)\.py")


@dataclass(frozen=True)
class Wanted:
    """What an exercise asks to be handed in."""

    name: str
    stub: bytes
    files: Collection[str] = ()


def choose(handed_in: list[File], wanted: Wanted) -> tuple[File, Mapping[str, bytes]]:
    """The file to grade, and those beside it under the names that the student gave them."""
    files = [file for file in open_zips(handed_in) if file.parts[-1]]
    code = [file for file in files if splitext(file.path)[1].lower() in (".py", ".ipynb")]
    if not code:
        for file in files:
            if not file.size:
                file.read()  # a link or a closed folder has a better reason to give
        found = f", only {_listed(files)}" if files else ""
        raise Unusable(f"There is no .py or .ipynb file{found}.")
    candidates = _plausible(code, wanted) if len(code) > 1 else code
    if len({file.read() for file in candidates}) > 1:
        raise Unusable(f"Several files could be the answer: {_listed(candidates)}.")
    chosen = min(candidates, key=lambda file: (len(file.parts), len(file.path), file.path))
    return chosen, dict(_beside(chosen, [f for f in files if f not in candidates], wanted))


def _plausible(code: list[File], wanted: Wanted) -> list[File]:
    named = [file for file in code if _is_named(file, wanted.name)]
    # An untouched stub beside the student's own file would be a silent zero.
    if edited := [file for file in named if file.read().split() != wanted.stub.split()]:
        return edited
    others = [
        file
        for file in code
        if file not in named
        and not _NEVER_THE_ANSWER.fullmatch(name := _unmarked(file.parts[-1]))
        and name not in wanted.files
    ]
    return named + others or code


def _is_named(file: File, name: str) -> bool:
    stems = (splitext(each)[0] for each in (file.parts[-1], _unmarked(file.parts[-1])))
    return name.casefold() in (stem.casefold() for stem in stems)


def _beside(chosen: File, files: list[File], wanted: Wanted) -> Iterator[tuple[str, bytes]]:
    folder = chosen.parts[:-1]
    versions: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if file.parts[: len(folder)] == folder:
            path = "/".join(file.parts[len(folder) :])
            path = path if path in wanted.files else _unmarked(path)
            if path in wanted.files or (path.endswith(".py") and not _is_named(file, wanted.name)):
                versions[path].append(file)
    for path, copies in versions.items():
        if len(contents := {file.read() for file in copies}) > 1:
            raise Unusable(f"Several files could be {path}: {_listed(copies)}.")
        yield path, contents.pop()


def _unmarked(name: str) -> str:
    stem, suffix = splitext(name)
    return _COPY_MARK.sub("", stem) + suffix


def _listed(files: list[File]) -> str:
    more = f" and {len(files) - 5} more" if len(files) > 5 else ""
    return ", ".join(sorted(file.path[-200:] for file in files)[:5]) + more
