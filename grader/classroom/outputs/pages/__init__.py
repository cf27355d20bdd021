"""A class's HTML pages. Each is one file that needs no network.

overview   report.html, for the instructor
figures    what it counts
feedback   a student's own page
similar    similar.html, for the instructor
drawing    the templates' environment
"""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from grader.classroom.cells import number
from grader.report.html import environment

_FOLDER = Path(__file__).parent / "templates"


@cache
def template(name: str) -> Template:
    """It escapes everything that it is given."""
    templates = environment(_FOLDER)
    templates.filters["number"] = number
    return templates.get_template(name)


def script(name: str) -> tuple[Markup, str]:
    """With its hash. A page lets only that run, should a student's text get past escaping."""
    text = (_FOLDER / name).read_text(encoding="utf-8")
    return Markup(text), base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
