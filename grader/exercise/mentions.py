"""Which of an exercise's files some code or prose names. Nothing is run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import IntEnum
from fnmatch import fnmatchcase
from pathlib import Path

from grader.errors import UsageError
from grader.exercise.layout import is_notebook

LISTS_A_FOLDER = re.compile(r"\b(listdir|iterdir|scandir|os\.walk|[ir]?glob)\(")

_WORD = re.compile(r"[\w./*{}-]+")
_QUOTED = re.compile(r"""(?<=["'`])[\w./-]+(?=["'`])""")
_EMPHASIS = re.compile(r"^\*+([^*]+)\*+\.?$")  # in Markdown
_BLANK = re.compile(r"\{[^{}]*\}")  # in an f-string
_IMPORT = re.compile(
    r"(?:^|[;\"'])[ \t>.]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", re.M
)

Parts = tuple[str, ...]


class Mention(IntEnum):
    """How closely a text names a file."""

    NONE = 0
    FOLDER = 1  # it names a folder that the file lies in
    GROUP = 2  # the file fits a pattern such as `data/*.csv`, or lies in a folder that is listed
    FILE = 3


def mentions(texts: Iterable[str], files: Mapping[str, Path]) -> dict[str, Mention]:
    """Return how closely the texts name each file, directly or through a module that they name."""
    found, unread = dict.fromkeys(files, Mention.NONE), list(texts)
    while unread:
        text = _Text(unread.pop())
        for name, path in files.items():
            before, found[name] = found[name], max(found[name], text.mention(name))
            if found[name] and not before and path.suffix == ".py":
                unread.append(text_in(path))
    return found


def text_in(path: Path) -> str:
    """Return a file's text or, for a notebook, that of its cells."""
    content = path.read_bytes()
    if is_notebook(path.name):
        from grader.notebook.document import cell_texts

        with suppress(UsageError):
            return "\n".join(cell_texts(path.name, content))
    return content.decode(errors="replace")


def imports_in(texts: Iterable[str]) -> set[str]:
    """Return the top-level modules that the code imports, also behind doctest's prompts."""
    modules = set()
    for single, several in _IMPORT.findall("\n".join(texts)):
        modules |= {single} if single else set(re.findall(r"(?:^|,) *(\w+)", several))
    return modules


class _Text:
    """The paths, patterns and modules in one text."""

    def __init__(self, text: str) -> None:
        self._text, self._lists = text, bool(LISTS_A_FOLDER.search(text))
        words, quoted = set(_WORD.findall(text)), set(_QUOTED.findall(text))
        self._modules = imports_in([text]) | quoted
        self._paths: dict[str, set[Parts]] = defaultdict(set)  # by their last part
        self._folders: set[Parts] = set()
        self._patterns: set[Parts] = set()
        for word in words:
            plain = _EMPHASIS.sub(r"\1", word)
            parts = _parts(_BLANK.sub("*", plain).strip("{}").rstrip("."))
            if not parts:
                continue
            if "*" not in parts[-1]:
                self._paths[parts[-1]].add(parts)
            elif re.search(r"\w/|\.\w|\w.*\.", "/".join(parts)):
                self._patterns.add(parts)
            # A folder may be called `data`, so the bare word is not enough.
            if word in quoted or word.rstrip(".").endswith("/"):
                self._folders.add(parts)

    def mention(self, name: str) -> Mention:
        parts = _parts(name)
        if name.endswith(".py") and parts[0].removesuffix(".py") in self._modules:
            return Mention.FILE
        if not _WORD.fullmatch(parts[-1]) and parts[-1] in self._text:  # such as one with a space
            return Mention.FILE
        if any(_fits(parts, path) for path in self._paths.get(parts[-1], ())):
            return Mention.FILE
        if any(_fits(parts, pattern) for pattern in self._patterns):
            return Mention.GROUP
        parents = [parts[:length] for length in range(1, len(parts))]
        if any(_fits(parent, folder) for parent in parents for folder in self._folders):
            return Mention.GROUP if self._lists else Mention.FOLDER
        return Mention.NONE


def _parts(path: str) -> Parts:
    return tuple(part for part in path.split("/") if part not in ("", ".", "..", "**"))


def _fits(path: Parts, written: Parts) -> bool:
    """Return whether a path ends like one that was written, which may start at another folder."""
    above = written[: -len(path)]
    starts_well = not above or above[-1] == "*" or "exercises" in above
    return starts_well and all(map(fnmatchcase, reversed(path), reversed(written)))
