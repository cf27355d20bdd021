"""What an assignment needs beside its notebook: files and libraries."""

import ast
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from pathlib import Path
from posixpath import normpath
from typing import Any, NamedTuple

from grader.authoring.importing.output import PARTS
from grader.exercise import layout
from grader.exercise.mentions import Mention, imports_in, mentions
from grader.sandbox.launchers.native.policy import library_path
from grader.text import first_few

# Under `files` and `student_files` it lists what students get, and under `autograder_files` not.
Settings = dict[str, Any]

_GRADERS_OWN = re.compile(
    r".*\.(ipynb|otter)|.*autograder.*|tests|dist|student|otter_config\.json|requirements\.txt"
    r"|environment\.yml|run_otter\.py|setup\.sh|nbgrader_config\.py|gradebook\.db|autotests\.yml"
)
_COURSE_FILES = "exercise.yaml", "README.md", layout.CASES
_DATA_FILE = re.compile(r"[^\n{}*]+\.(csv|tsv|json|txt|xlsx?|parquet|np[yz]|pkl|db|sqlite|zip|gz)")
_TABLE = re.compile(r"data|.+\.(csv|tsv|xlsx?|parquet|np[yz]|db|sqlite)(\.gz)?")
_SECRET = re.compile(r"(?i)sol|answer|key|expect|hidden|secret|test|grade|score|mark|roster")


@dataclass(frozen=True, kw_only=True)
class Texts:
    """All in an assignment that may name a file, by who can read it."""

    public: list[str]  # the students' notebook and the public cases
    solutions: str
    hidden: str


@dataclass(frozen=True)
class Needed:
    """The files beside a notebook, by their paths from there, sorted by who needs them."""

    visible: dict[str, Path] = field(default_factory=dict)
    hidden: dict[str, Path] = field(default_factory=dict)  # only hidden cases use them
    solutions: dict[str, Path] = field(default_factory=dict)  # only the solutions do
    guessed: list[str] = field(default_factory=list)  # visible, although students see no name
    left: list[str] = field(default_factory=list)

    @property
    def data(self) -> list[str]:
        """The files and folders to list under `data`: all but the modules at the top."""
        tops = dict.fromkeys(name.split("/")[0] for name in self.visible)
        return [name for name in tops if not name.endswith(".py")]

    @property
    def secret_data(self) -> list[str]:
        """The files that only hidden cases read, and that are no modules."""
        return [name for name in self.hidden if not name.endswith(".py")]


def candidates(folders: Iterable[Path], tests: Path | None, name: str) -> dict[str, Path]:
    """Return the files, at any depth in these folders, that could go into the exercise `name`."""
    found: dict[str, Path] = {}
    taken = *PARTS, *_COURSE_FILES, f"{name}.py"
    for path in (path for folder in folders if folder.is_dir() for path in folder.iterdir()):
        is_taken = path.name in taken or layout.is_authors_module(path.name)
        is_graders = _GRADERS_OWN.fullmatch(path.name) or layout.is_litter(path.name)
        holds_tests = tests and tests.resolve().is_relative_to(path.resolve())
        if path.exists() and not (is_taken or is_graders or holds_tests):
            found.setdefault(path.name, path)
    return _files_in(dict(sorted(found.items())))


def needed(
    beside: dict[str, Path], further: dict[str, Path], texts: Texts, settings: Settings
) -> Needed:
    """Sort the candidates, one file at a time, by the assignment's lists and by what names them.

    The `further` files are the autograder's, so none of them is given to students on a guess.
    """
    found, result = further | beside, Needed()
    public, solutions = mentions(texts.public, found), mentions([texts.solutions], found)
    hidden = mentions([texts.hidden], found)
    for name, path in found.items():
        use = _Use(public[name], solutions[name], hidden[name])
        is_given = _is_given(name, use, settings)
        if is_given is None:
            is_given = _is_likely_given(name, use, name in beside, "files" in settings)
            result.guessed.extend([name] if is_given and not use.public else [])
        if is_given:
            result.visible[name] = path
            continue
        if use.hidden:
            result.hidden[name] = path
        if use.solutions:
            result.solutions[name] = path
        if name in beside and not (use.hidden or use.solutions):
            result.left.append(name)
    return result


class _Use(NamedTuple):
    """How closely each part of an assignment names one file."""

    public: Mention
    solutions: Mention
    hidden: Mention


def _is_given(name: str, use: _Use, settings: Settings) -> bool | None:
    """Return whether students get a file, or None if the assignment doesn't show that."""
    given = max(_listing(name, settings, key) for key in ("files", "student_files"))
    if _listing(name, settings, "autograder_files") > given:
        return False
    if use.public >= Mention.GROUP:
        return True
    if use.hidden is Mention.FILE and use.solutions < Mention.GROUP:
        return False
    return True if given else None


def _is_likely_given(name: str, use: _Use, is_beside: bool, lists_files: bool) -> bool:
    """Guess whether students get a file that they can't see the name of.

    They may have to type its name themselves, or the code may work it out.
    """
    if _SECRET.search(name):
        return False
    if use.public:  # its folder
        return True
    if use.solutions:
        return not (lists_files or name.endswith(".py"))
    return is_beside and not use.hidden and bool(_TABLE.fullmatch(name.split("/")[0]))


def _listing(name: str, settings: Settings, key: str) -> Mention:
    """Return how closely one of the assignment's lists of files names this one."""
    entries = settings.get(key) or []
    entries = entries if isinstance(entries, list) else [entries]
    listed = {normpath(str(entry).replace("\\", "/")) for entry in entries}
    if name in listed:
        return Mention.FILE
    is_inside = any(name.startswith(f"{entry}/") for entry in listed)
    # A folder for the autograder alone outranks a folder around it that is for everyone.
    inside = Mention.GROUP if key == "autograder_files" else Mention.FOLDER
    return inside if is_inside else Mention.NONE


def _files_in(paths: dict[str, Path]) -> dict[str, Path]:
    """Return the paths with each folder replaced by its files, and without notebooks."""
    files: dict[str, Path] = {}
    for name, top in paths.items():
        inside = layout.course_files(top) if top.is_dir() else [top]
        files |= {Path(name, path.relative_to(top)).as_posix(): path for path in inside}
    return {name: path for name, path in files.items() if path.suffix != ".ipynb"}


def modules_among(files: Collection[str]) -> set[str]:
    """Return the names under which these files would be imported."""
    return {name.split("/")[0].removesuffix(".py") for name in files}


def note_what_is_lacking(
    needed: Needed, code: list[ast.stmt], texts: list[str], notes: list[str]
) -> None:
    """Add notes on the files that are guessed at, left or missing, and on missing libraries.

    `code` is that of the solved notebook, and `texts` are all that may import something.
    """
    if unread := [name for name in needed.solutions if not name.endswith(".py")]:
        notes.append(
            f"The solutions read {first_few(unread, 10)}, which students don't get. If a right "
            "answer needs one, move it from `solutions` into the exercise, and list it under "
            "`data`. A check that the reference fails gives no score."
        )
    if needed.guessed:
        notes.append(
            "Given to students as data, though their notebook doesn't name them: "
            f"{first_few(needed.guessed, 10)}."
        )
    if needed.left:
        notes.append(
            f"Not copied, since nothing names them: {first_few(needed.left, 10)}. Put any that "
            "the notebook needs in the exercise, and list it under `data`."
        )
    copied = [*needed.visible, *needed.hidden, *needed.solutions]
    _note_missing_data(code, [*needed.visible, *needed.solutions], notes)
    modules = imports_in(texts) - modules_among(copied)
    _note_missing_libraries(modules, notes)


def _note_missing_data(code: list[ast.stmt], files: Collection[str], notes: list[str]) -> None:
    """Add a note for each file or address that the code seems to read, and will not get."""
    nodes = (node for statement in code for node in ast.walk(statement))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    names = {Path(name).name for name in files}
    for text in sorted(text for text in texts if isinstance(text, str)):
        if not _DATA_FILE.fullmatch(text):
            continue
        if "://" in text:
            notes.append(f"The notebook names {text}, but checks have no network.")
        elif Path(text).name not in names or text.startswith(("/", "..", "~")):
            notes.append(
                f"The notebook names {text}, which is not beside it. If it reads that file, put "
                "it in the exercise and list it under `data`."
            )


def _note_missing_libraries(modules: Collection[str], notes: list[str]) -> None:
    """Add a note that lists the modules that are not installed, since right answers would fail."""
    others = set(modules) - sys.stdlib_module_names - {"otter"}
    if missing := sorted(name for name in others if not PathFinder.find_spec(name, library_path())):
        notes.append(
            f"Not installed here: {', '.join(missing)}. Install what the notebook needs where you "
            "grade, or right answers will fail."
        )
