"""Puts a Submission together: the main file, the declared files, and the modules they import."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import decode_source
from pathlib import Path
from posixpath import splitext

from grader.errors import UsageError
from grader.exercise import Exercise, layout
from grader.exercise.layout import is_notebook
from grader.submission import NO_MAIN_FILE, Submission
from grader.submission.files import (
    Beside,
    File,
    Unusable,
    composed,
    files_in,
    is_named_for,
    listed,
    original_name,
)
from grader.text import COMMENT_OR_TEXT, decode_utf8

MAX_BYTES = 1 << 20
MAX_NOTEBOOK_BYTES = 32 << 20  # its outputs may hold pictures

_IMPORTS_BY_NAME = {"importlib", "runpy", "__import__", "exec"}
_MAY_READ_FILES = re.compile(r"open|read|load|[Pp]ath|[Ff]ile|fromtxt|connect|parse|glob|listdir")
_TEXT_SUFFIXES = (
    ".md .markdown .txt .text .rst .tex .qmd .html .csv .tsv .json .yaml .yml .toml .sql"
)


def assemble(
    exercise: Exercise, filename: str, content: bytes, beside: Beside, is_authors: bool = False
) -> Submission:
    """Make a Submission of a main file, the declared files, and the modules that they import."""
    _check_size(filename, len(content))
    submission = Submission(filename, content)
    if is_notebook(filename):
        from grader.submission.notebooks import from_notebook

        submission = from_notebook(exercise, filename, content, MAX_BYTES)
    declared = {splitext(name.split("/")[0])[0] for name in exercise.files}
    found = beside(partial(goes_by, declared)) if declared else []
    files = _read(exercise, found, partial(_is_work, exercise))
    declared_code = [content for name, content in files.items() if name.endswith(".py")]
    # A check may import a package that the code itself never names.
    imports = [f"import {package}".encode() for package in exercise.packages]
    unread, tried = [submission.source, *declared_code, *imports], set[str]()
    while modules := {name for source in unread for name in imported_names(source)} - tried:
        helpers = _helpers(exercise, modules, beside, is_authors)
        unread = list(helpers.values())
        tried |= modules
        files |= helpers
    _check_encoding(filename, submission.source, is_python=True)
    for name, content in files.items():
        if name.endswith(".py") or _is_writing(exercise, name):
            _check_encoding(name, content, is_python=name.endswith(".py"))
    return replace(submission, files=files)


def with_own_data(exercise: Exercise, submission: Submission, beside: Beside) -> Submission:
    """Add the student's other files that their code names, such as a list of words."""
    helpers = [content for name, content in submission.files.items() if name.endswith(".py")]
    code = b"\n".join([submission.source, *helpers]).decode(errors="replace")
    if not (helpers or _MAY_READ_FILES.search(code)):
        return submission
    from grader.submission.own_data import add_own_data

    return add_own_data(exercise, submission, code, beside)


def _is_writing(exercise: Exercise, name: str) -> bool:
    """Whether a declared file is text for a check or a person, and not a package's own data."""
    suffix, stub = splitext(name)[1].lower(), exercise.folder / name
    if name not in exercise.files:
        return suffix in _TEXT_SUFFIXES.split() and name.split("/")[0] not in exercise.packages
    is_handed_out_as_text = stub.is_file() and stub.stat().st_size and _is_utf8(stub.read_bytes())
    return suffix in ("", *_TEXT_SUFFIXES.split()) or bool(
        is_handed_out_as_text and suffix != ".pdf"
    )


def _is_utf8(content: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        return "\0" not in decode_utf8(content)
    return False


def _check_encoding(name: str, content: bytes, is_python: bool) -> None:
    """Refuse a file that would be garbled. Python's own may name another encoding than UTF-8."""
    with suppress(ValueError, SyntaxError, LookupError):
        if _is_utf8(decode_source(content).encode() if is_python else content):
            return
    raise Unusable(f"{name} is not UTF-8 text, so it can't be read. Save it as UTF-8.")


def without_main_file(exercise: Exercise, beside: Beside, is_authors: bool = False) -> Submission:
    """Make a Submission of work that is all in its declared files."""
    submission = assemble(exercise, exercise.files[0], NO_MAIN_FILE, beside, is_authors)
    notes = [f"{exercise.stub.name} was not handed in."] if expects_main_file(exercise) else []
    return replace(submission, notes=(*notes,))


def expects_main_file(exercise: Exercise) -> bool:
    """Whether a student should be told that the main file is missing."""
    return exercise.needs_main_file or not (exercise.packages or exercise.is_written_work)


def can_have_main_file(exercise: Exercise) -> bool:
    """Whether a main file is allowed. It would hide a package that has the exercise's name."""
    return exercise.needs_main_file or exercise.name not in exercise.packages


def _is_work(exercise: Exercise, path: str) -> bool:
    is_litter = any(map(layout.is_litter, path.split("/")))
    return path in exercise.files or (exercise.declares(path) and not is_litter)


def _helpers(
    exercise: Exercise, modules: set[str], beside: Beside, is_authors: bool
) -> dict[str, bytes]:
    """Read the modules and packages that have these names.

    One that was not handed in is taken from the exercise's folder, as it would be if run there.
    A secret one is taken only for one of the author's own answers.
    """

    def is_helper(path: str) -> bool:
        is_the_authors = layout.is_authors_module(path) or path in exercise.data
        is_own_file = is_named_for(exercise, path) or exercise.declares(path)
        return path.endswith(".py") and not (is_the_authors or is_own_file)

    handed_in = _read(exercise, beside(partial(goes_by, modules)), is_helper)
    missing = modules - {splitext(path.split("/")[0])[0] for path in handed_in}
    missing |= modules & {*exercise.packages}  # of which only a part may be the student's to write
    is_wanted = partial(goes_by, missing)
    others = (name for name in os.listdir(exercise.folder) if not layout.is_authors_module(name))
    is_any_there = any(is_wanted(composed(name)) for name in others)
    handed_out = on_disk(exercise, exercise.folder, is_wanted) if is_any_there else []
    if not is_authors and any(is_helper(file.path) for file in handed_out):
        from grader.exercise.gradescope.splitting import split_files
        from grader.exercise.secret_files import secret_files

        secret = {*secret_files(exercise), *split_files(exercise)}
        handed_out = [file for file in handed_out if file.path not in secret]
    return _read(exercise, handed_out, is_helper) | handed_in


def _read(exercise: Exercise, files: list[File], wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Read the wanted files, under their original names. Copies that differ are refused."""
    copies: dict[str, list[File]] = defaultdict(list)
    for file in files:
        path = file.path if exercise.declares(file.path) else original_name(file.path)
        if wanted(path):
            _check_size(path, file.size)
            copies[path].append(file)
    contents = {}
    for path, versions in copies.items():
        contents[path], *others = {file.read() for file in versions}
        if others:
            raise Unusable(f"Several files could be {path}: {listed(versions)}.")
    return contents


def size_limit(name: str) -> int:
    """Return how many bytes a file of this name may have."""
    return MAX_NOTEBOOK_BYTES if is_notebook(name) else MAX_BYTES


def _check_size(name: str, size: int) -> None:
    if size > (limit := size_limit(name)):
        raise UsageError(f"{name} is larger than {limit >> 20} MB, the limit for a file.")


def on_disk(exercise: Exercise, folder: Path, wanted: Callable[[str], bool]) -> list[File]:
    """List the files in a folder whose name is wanted, or that lie in a folder whose name is.

    Links are not followed. A copy such as `util (2).py` is left out if its original is there, since
    Python would use the original.
    """
    try:
        leave_out = [exercise.folder.parent, *layout.secrets(exercise)]
        files = files_in(folder, leave_out, wanted)
    except UsageError:
        return []
    paths = {file.path for file in files}
    usable = [file for file in files if file.readable and file.parts[-1]]
    return [f for f in usable if exercise.declares(f.path) or not _is_copy_of(f.path, paths)]


def _is_copy_of(path: str, originals: set[str]) -> bool:
    return original_name(path) != path and original_name(path) in originals


def goes_by(names: set[str], entry: str) -> bool:
    """Whether a file or a folder has one of these bare names, perhaps as a copy."""
    return splitext(entry)[0] in names or splitext(original_name(entry))[0] in names


def imported_names(source: bytes) -> set[str]:
    """Return the names of the modules that some code may import, and a few other words.

    They are the words on its lines of imports and, if it can import by name, those in its strings.
    Hostile code can crash `ast.parse`, and keep `tokenize` busy for minutes, so neither is used.
    """
    whole = b"\n".join(source.splitlines()).decode(errors="replace")
    code = COMMENT_OR_TEXT.sub(" ", whole).replace("\\\n", " ")
    lines = map(_words, code.split("\n"))
    names = {name for line in lines if "import" in line for name in line}
    if not _IMPORTS_BY_NAME.isdisjoint(_words(code)):
        texts = [found[0] for found in COMMENT_OR_TEXT.finditer(whole) if found[0][0] != "#"]
        names |= _words(" ".join(texts))
    return names


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
