"""What an assignment needs beside its notebook: files, libraries and otter's own settings."""

import ast
import json
import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from grader.exercise import layout
from grader.sandbox.launchers.native.policy import library_path

_OTTERS_OWN = re.compile(
    r".*\.(ipynb|otter)|.*autograder.*|tests|dist|student|otter_config\.json|requirements\.txt"
    r"|environment\.yml|run_otter\.py|setup\.sh"
)
_COURSE_FOLDERS = "exercises", "hidden_tests", "solutions"
_COURSE_FILES = "exercise.yaml", "README.md", layout.CASES
_DATA_FILE = re.compile(r"[^\n{}*]+\.(csv|tsv|json|txt|xlsx?|parquet|np[yz]|pkl|db|sqlite|zip|gz)")
_TABLE = re.compile(r"data|.+\.(csv|tsv|xlsx?|parquet|np[yz]|db|sqlite)(\.gz)?")
_SECRET = re.compile(r"(?i)sol|answer|key|expect|hidden|secret|test|grade|score|mark|roster")
_IMPORT = re.compile(r"^[ \t>.]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", re.MULTILINE)
_NOT_CARRIED_OVER = {
    "seed": "`random` and NumPy are seeded once, with 0, and not before each cell",
    "seed_variable": "the variable keeps the value that the notebook gives it",
    "points_possible": "scores are not scaled",
    "score_threshold": "scores are not made pass or fail. See `pass_mark`",
    "plugins": "no plugin is run",
    "grade_from_log": "the notebook is run, and otter's log is not read",
    "config_file": "that file is not read",
}


@dataclass(frozen=True)
class Needed:
    """The files and folders beside a notebook, by name, sorted by who needs them."""

    visible: dict[str, Path]
    hidden: dict[str, Path]  # modules that only hidden cases import
    secret_data: list[str]  # files that only hidden cases read
    guessed: list[str]  # visible, although nothing names them
    left: list[str]

    @property
    def data(self) -> list[str]:
        """The names to list under `data`: all but modules, and folders with nothing to copy."""
        others = {name: path for name, path in self.visible.items() if path.suffix != ".py"}
        return [name for name, path in others.items() if files_in({name: path})]


def candidates(folders: Iterable[Path], tests: Path | None, name: str) -> dict[str, Path]:
    """Return what lies in these folders and could go into the exercise `name`."""
    found: dict[str, Path] = {}
    taken = *_COURSE_FOLDERS, *_COURSE_FILES, f"{name}.py"
    for path in (path for folder in folders if folder.is_dir() for path in folder.iterdir()):
        is_taken = path.name in taken or layout.is_authors_module(path.name)
        is_otters = _OTTERS_OWN.fullmatch(path.name) or layout.is_litter(path.name)
        holds_tests = tests and tests.resolve().is_relative_to(path.resolve())
        if path.exists() and not (is_taken or is_otters or holds_tests):
            found.setdefault(path.name, path)
    return dict(sorted(found.items()))


def needed(
    beside: dict[str, Path], further: dict[str, Path], public: str, secret: str, prose: str
) -> Needed:
    """Sort the candidates by what names them: the `public` code, the `secret` code or the `prose`.

    The `further` files are the autograder's, so none of them is given to students on a guess.
    """
    found = further | beside
    visible = _named_in(public, prose, found)
    hidden = {k: path for k, path in _named_in(secret, "", found).items() if k not in visible}
    modules = {k: path for k, path in hidden.items() if _is_module(path)}
    others = [name for name in beside if name not in visible and name not in hidden]
    # Students may have to type a file's name themselves, or the code may work it out.
    guessed = [name for name in others if _TABLE.fullmatch(name) and not _SECRET.search(name)]
    return Needed(
        visible=visible | {name: found[name] for name in guessed},
        hidden=modules,
        secret_data=[name for name in hidden if name not in modules],
        guessed=guessed,
        left=[name for name in others if name not in guessed],
    )


def _named_in(code: str, prose: str, found: dict[str, Path]) -> dict[str, Path]:
    """Return the candidates that the text names, directly or through a module that it names.

    No other is taken, since it could hold answers.
    """
    text, modules = f"{code}\n{prose}", imports_in([code])
    named = {}
    for name, path in found.items():
        # A folder may be called `data`, so the bare word is not enough.
        after = r"""[/"']""" if path.is_dir() else r"(?!\w)"
        is_imported = name.removesuffix(".py") in modules
        if is_imported or re.search(rf"(?<![\w.-]){re.escape(name)}{after}", text):
            named[name] = path
    scripts = [path for path in files_in(named).values() if path.suffix == ".py"]
    if not scripts:
        return named
    their_code = "\n".join(path.read_text("utf-8", errors="replace") for path in scripts)
    return named | _named_in(their_code, "", {k: v for k, v in found.items() if k not in named})


def _is_module(path: Path) -> bool:
    return path.suffix == ".py" or (path / "__init__.py").is_file()


def imports_in(texts: Iterable[str]) -> set[str]:
    """Return the top-level modules that the code imports, also behind doctest's prompts."""
    modules = set()
    for single, several in _IMPORT.findall("\n".join(texts)):
        modules |= {single} if single else set(re.findall(r"(?:^|,) *(\w+)", several))
    return modules


def files_in(paths: dict[str, Path]) -> dict[str, Path]:
    """Return the paths with each folder replaced by its files, and without notebooks."""
    files: dict[str, Path] = {}
    for name, top in paths.items():
        inside = layout.course_files(top) if top.is_dir() else [top]
        files |= {Path(name, path.relative_to(top)).as_posix(): path for path in inside}
    return {name: path for name, path in files.items() if path.suffix != ".ipynb"}


def note_missing_data(code: list[ast.stmt], files: Collection[str], notes: list[str]) -> None:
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


def note_missing_libraries(modules: Collection[str], notes: list[str]) -> None:
    """Add a note that lists the modules that are not installed, since right answers would fail."""
    others = set(modules) - sys.stdlib_module_names - {"otter"}
    if missing := sorted(name for name in others if not PathFinder.find_spec(name, library_path())):
        notes.append(
            f"Not installed here: {', '.join(missing)}. Install what the notebook needs where you "
            "grade, or right answers will fail."
        )


def note_settings(config: dict[str, Any], folders: Iterable[Path], notes: list[str]) -> None:
    """Add a note for each of otter's settings that changes scores and is not carried over.

    They are those in `config`, and in the otter_config.json of each folder.
    """
    generate = config.get("generate")
    settings = config | (generate if isinstance(generate, dict) else {})
    for path in dict.fromkeys(folder / "otter_config.json" for folder in folders):
        try:
            settings |= json.loads(path.read_bytes()) if path.is_file() else {}
        except (ValueError, TypeError):
            notes.append(f"{path.name} is not a JSON object, so its settings were not looked at.")
    for key, instead in _NOT_CARRIED_OVER.items():
        if settings.get(key) or (key == "seed" and settings.get(key) == 0):
            notes.append(f"The setting `{key}` is not carried over: {instead}.")
