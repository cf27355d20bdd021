"""What the learner sees: a course, turned into pages.

Every page is a <template> in index.html, which scripts/main.js shows when its address is opened. So
Python starts once for a whole visit.

- outline: the course as the templates draw it, and each page's address.
- prose: Markdown as safe HTML.
- workspace: the files that an exercise's page shows.
"""

from pathlib import Path

from grader.report.html import FRAME_STYLES, environment
from grader.site.page.outline import read_outline

SELF_STUDY_NOTICE = "self-study.txt"  # only in a site that holds the answers

# What the site's editor.js exports. downloads.py pins the packages that it may name.
EDITOR_ENTRY = """
export { basicSetup } from "codemirror";
export { indentWithTab } from "@codemirror/commands";
export { python, pythonLanguage } from "@codemirror/lang-python";
export { indentUnit, syntaxHighlighting } from "@codemirror/language";
export { EditorState } from "@codemirror/state";
export { EditorView, keymap, lineNumbers } from "@codemirror/view";
export { classHighlighter, highlightCode } from "@lezer/highlight";
"""

_FOLDER = Path(__file__).parent


def pages(course: Path, policy: str) -> dict[str, bytes]:
    """Return the pages with their styles and scripts, by path.

    `policy` is the Content-Security-Policy.
    """
    outline = read_outline(course)
    styles = [*FRAME_STYLES, *sorted(_FOLDER.glob("styles/*.css"))]
    templates = environment(_FOLDER / "templates", verbatim=True)
    index = templates.get_template("index.html").render(course=outline, policy=policy)
    files = {"index.html": index.encode(), "site.css": b"\n".join(map(Path.read_bytes, styles))}
    files |= {f"scripts/{path.name}": path.read_bytes() for path in _FOLDER.glob("scripts/*.js")}
    if outline.is_self_study:
        files[SELF_STUDY_NOTICE] = b"This site holds every check and solution of its course.\n"
    return files
