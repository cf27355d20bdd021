"""What the learner sees: a course, turned into pages and their data."""

import json
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from grader.course.loading import list_exercises, load_exercise

_FOLDER = Path(__file__).parent

# What the site's editor.js exports. downloads.py pins the packages that it may name.
EDITOR_ENTRY = """
export { basicSetup } from "codemirror";
export { indentWithTab } from "@codemirror/commands";
export { python } from "@codemirror/lang-python";
export { EditorView, keymap } from "@codemirror/view";
"""


def pages(course: Path, policy: str) -> dict[str, bytes]:
    """By their paths in the site. Each page gives `policy` as its Content-Security-Policy."""
    exercises = [load_exercise(folder) for folder in list_exercises(course)]
    stubs = {each.name: each.stub.read_text("utf-8-sig", "replace") for each in exercises}
    templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True)
    index = templates.get_template("index.html").render(exercises=exercises, policy=policy)
    return {
        "index.html": index.encode(),
        "page.js": (_FOLDER / "page.js").read_bytes(),
        "stubs.json": json.dumps(stubs).encode(),
    }
