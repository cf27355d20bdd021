"""A class's HTML pages, and their templates, which build on those of a report.

Each page is one file that needs no network.

- overview, statistics: report.html, for the instructor, and what it counts.
- feedback, group: a student's own page, and the one that a whole group gets.
- similar: similar.html, for the instructor.
"""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from grader.classroom.marking.final import with_marks
from grader.report.html import environment
from grader.text import points_text

_FOLDER = Path(__file__).parent / "templates"
GRADE_STYLES = _FOLDER / "grade.css"


@cache
def template(name: str) -> Template:
    """Load one of the pages' templates. It escapes everything that it is given."""
    templates = environment(_FOLDER)
    templates.filters["number"] = lambda value: "" if value is None else points_text(value)
    templates.filters["with_marks"] = with_marks
    return templates.get_template(name)


def script(*names: str) -> tuple[Markup, str]:
    """Return the text of these files as one script, and its hash.

    A page lets only the script with that hash run, in case a student's text gets past escaping.
    """
    text = "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)
    return Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
