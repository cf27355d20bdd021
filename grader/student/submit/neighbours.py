"""Finding the files that belong with the one that a student names, with no copy of the exercise.

The file may lie among all their downloads, so nothing is taken without a reason.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from posixpath import splitext

from grader.submission.assembling import imported_names
from grader.submission.files import original_name

CODE = ".py", ".ipynb"


def place_of(path: Path, name: str, asked: list[str]) -> tuple[Path, str]:
    """Return the folder of the work that a file is part of, and what it stands for there.

    `name` is the exercise's, and `asked` has the further files and folders that it asks for.
    """
    path, suffix = path.absolute(), path.suffix.lower()
    for folder in path.parents:
        if any(each.split("/")[0] == folder.name for each in asked):
            return folder.parent, path.relative_to(folder.parent).as_posix()
    for spelling in (path.name, original_name(path.name)):
        if spelling in asked:
            return path.parent, spelling
    alike = [each for each in asked if splitext(each)[1] == suffix]
    if suffix == ".py":  # only tests can be told from the main file
        alike = [each for each in alike if _is_tests(each) and _is_tests(path.name)]
    if len(alike) == 1:
        return path.parent, alike[0]
    return path.parent, name + suffix if suffix in CODE else path.name


def entries_of(folder: Path) -> dict[str, str]:
    """Return a folder's entries by the names that code would know them by.

    A copy such as `util (1).py` stands for its original, where that is not there.
    """
    entries = {entry: entry for entry in os.listdir(folder)}
    return {original_name(entry): entry for entry in sorted(entries)} | entries


def named_in(contents: Mapping[str, bytes], names: set[str]) -> set[str]:
    """Return those of the names that these files import, open or link to."""
    code = b"\n".join(map(_code_of, contents, contents.values()))
    modules = imported_names(code)
    imported = {name for name in names if name.removesuffix(".py") in modules}
    return imported | _data_named_in(code, names) | linked_in(contents, names)


def linked_in(contents: Mapping[str, bytes], names: set[str]) -> set[str]:
    """Return those of the names that an essay among these files links to, as to a picture."""
    essays = b"\n".join(content for path, content in contents.items() if path.endswith(".md"))
    return _data_named_in(essays, names)


def _data_named_in(text: bytes, names: set[str]) -> set[str]:
    """Return those of the names that stand in a text as a path, or as a part of one."""
    data = [name for name in names if splitext(name)[1] not in CODE and os.fsencode(name) in text]
    around = rb"""["'/(\\]%s["'/)\\ ]"""
    return {name for name in data if re.search(around % re.escape(os.fsencode(name)), text)}


def _is_tests(name: str) -> bool:
    return bool(re.search(r"(?i)(^|[^a-z])tests?([^a-z]|$)", name))


def _code_of(path: str, content: bytes) -> bytes:
    if path.lower().endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError):  # the server says what is wrong
            cells = [it for it in json.loads(content)["cells"] if it["cell_type"] == "code"]
            return "\n".join("".join(cell["source"]) for cell in cells).encode(errors="replace")
    return content if path.lower().endswith(".py") else b""
