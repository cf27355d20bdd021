"""The files under `exercises/` that a students' copy must lack, since only secrets name them."""

import re
from pathlib import Path

from grader.course import list_exercises, load_exercise
from grader.exercise import Exercise
from grader.exercise.layout import course_files
from grader.exercise.mentions import Mention, mentions, text_in
from grader.exercise.secret_files import code_in, secret_files
from grader.text import first_few


def left_out_of(exercise: Exercise) -> list[Path]:
    """Return those in one exercise's folder. Another exercise's hidden checks may reach into it."""
    its_folder = re.compile(rf"""[/"']{re.escape(exercise.name)}[/"']""")
    reaching_in = [path for path in _secret_code(exercise.root) if its_folder.search(text_in(path))]
    return [exercise.folder / name for name in secret_files(exercise, reaching_in)]


def secret_pages(root: Path) -> list[Path]:
    """Return those among the pages that lie beside the exercises."""
    pages = {path.name: path for path in root.glob("exercises/*.md") if path.name != "README.md"}
    by_secrets = mentions(code_in(_secret_code(root)), pages) if pages else {}
    suspects = {name: pages[name] for name, how in by_secrets.items() if how is Mention.FILE}
    public = [path for path in course_files(root / "exercises") if path.suffix in (".md", ".py")]
    by_public = mentions(map(text_in, public), suspects) if suspects else {}
    return [path for name, path in sorted(suspects.items()) if not by_public[name]]


def left_out_notes(root: Path) -> list[str]:
    """Return a line for each folder that has such files."""
    groups = [secret_pages(root), *(left_out_of(load_exercise(at)) for at in list_exercises(root))]
    names = [[path.relative_to(root).as_posix() for path in group] for group in groups if group]
    reason = "Left out, since only hidden checks or solutions name them"
    return [f"{reason}: {first_few(group, 10)}." for group in names]


def _secret_code(root: Path) -> list[Path]:
    folders = root / "hidden_tests", root / "solutions"
    return [path for folder in folders for path in course_files(folder) if path.suffix == ".py"]
