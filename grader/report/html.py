"""Drawing reports as pages that need no network. Templates escape everything they are given."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.checks.outcome import Frame
from grader.report.details import check_rows
from grader.report.failures import distinct_failures, notes_with_failures
from grader.report.totals import sections
from grader.text import count, fraction, points_text, printable
from grader.values.show import Marked

if TYPE_CHECKING:  # a Report draws itself in Jupyter with this module
    from grader.report import Report


_FOLDER = Path(__file__).parent / "templates"
FRAME_STYLES = _FOLDER / "style.css", _FOLDER / "frame.css"  # of the site, and of `grade serve`


def result_html(report: Report, scored: bool = True) -> str:
    """Return a result as part of a learner's page, with all failures but the first folded away.

    Unless `scored`, it shows no points.
    """
    return _draw_result(report, scored=scored, list_passed=True)


def failures_html(report: Report) -> Markup:
    """Return the result without its score and list of checks, for a page that draws its own."""
    return Markup(_draw_result(report, scored=False, list_passed=False))


def _draw_result(report: Report, scored: bool, list_passed: bool) -> str:
    template = environment().get_template("result.html")
    return template.render(
        scored=scored,
        report=report,
        notes=notes_with_failures(report.notes, report.checks),
        failures=distinct_failures(report.checks),
        list_passed=list_passed,
    )


def notebook_html(report: Report) -> str:
    """Return the result for a notebook's cell, with styles that reach nothing else on the page."""
    template = environment().get_template("notebook.html")
    return template.render(report=report, result=result_html(report))


def stylesheet() -> Markup:
    """Return the CSS for results, code and exhibits, for another feature's page that shows them."""
    sheets = (_FOLDER / name for name in ("style.css", "work.css"))
    return Markup("".join(sheet.read_text(encoding="utf-8") for sheet in sheets))


@cache
def environment(*folders: Path, verbatim: bool = False) -> Environment:
    """Return the Jinja environment for the templates in `folders`, and for the reports' own.

    Unless `verbatim`, it also expands tabs and spells out characters that an eye would miss.
    """
    made = Environment(
        loader=FileSystemLoader([*folders, _FOLDER]),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=None if verbatim else _printable_text,
    )
    made.filters |= {"counted": count, "check_rows": check_rows, "sections": sections}
    made.filters |= {"points": points_text, "fraction": fraction}
    made.tests["marked"] = lambda value: isinstance(value, Marked)
    made.tests["frame"] = lambda value: isinstance(value, Frame)
    return made


def _printable_text(value: object) -> object:
    return printable(value) if type(value) is str else value
