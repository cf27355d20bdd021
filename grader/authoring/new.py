"""Starting an exercise from a template, which is a course of one exercise called NAME."""

import keyword
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from grader.errors import UsageError
from grader.exercise.layout import is_authors_module
from grader.sandbox.launchers.native.policy import library_path

_TEMPLATES = Path(__file__).with_name("templates")
TEMPLATE_KINDS = sorted(folder.name for folder in _TEMPLATES.iterdir())
_TAKEN = {"strategies", "grader"}  # which checks often import


def new_exercise(root: Path, name: str, kind: str = "function") -> list[Path]:
    """Write a new exercise from the template `kind`, and return its files.

    Nothing is overwritten.
    """
    check_name(name)
    refuse_existing(root, name)
    template, title, written = _TEMPLATES / kind, title_for(name), []
    for source in sorted(template.rglob("*.txt")):
        path = root / str(source.relative_to(template).with_suffix("")).replace("NAME", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = source.read_text("utf-8").replace("TITLE", title).replace("NAME", name)
        path.write_text(text, "utf-8")
        written.append(path)
    return written


def title_for(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def refuse_existing(root: Path, name: str) -> None:
    """Raise a UsageError if the course has any folder of an exercise with this name."""
    for part in ("exercises", "hidden_tests", "solutions"):
        if (folder := root / part / name).exists():
            raise UsageError(f"{folder} exists already. Choose another name, or remove it.")


def check_name(name: str) -> None:
    """Raise a UsageError unless the name can be an exercise's, and so the student's module's."""
    if not re.fullmatch(r"[A-Za-z]\w{0,59}", name, re.ASCII) or keyword.iskeyword(name):
        raise UsageError(
            f"`{name}` can't name a Python module. Use up to 60 letters, digits and _, "
            "starting with a letter, as in word_count."
        )
    installed = name in sys.stdlib_module_names or PathFinder.find_spec(name, library_path())
    if installed or name in _TAKEN or is_authors_module(f"{name}.py"):
        raise UsageError(
            f"{name}.py would be mistaken for a library or a file of checks. Choose another name."
        )
