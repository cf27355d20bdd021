"""Drawing reports as pages that need no network. Templates escape everything they are given."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.checks.outcome import Frame
from grader.report import Report
from grader.report.details import check_rows
from grader.report.failures import explain, notes_with_failures
from grader.text import count, printable
from grader.values.show import Marked

_FOLDER = Path(__file__).parent / "templates"


def result_html(report: Report, list_passed: bool = True) -> str:
    """One submission's result, as part of a page. It shows whatever detail the report still has."""
    return _draw_result(report, scored=True, list_passed=list_passed)


def failures_html(report: Report) -> Markup:
    """The same without the score and the list of checks, for a page that adds marks to those."""
    return Markup(_draw_result(report, scored=False, list_passed=False))


def _draw_result(report: Report, scored: bool, list_passed: bool) -> str:
    template = environment().get_template("result.html")
    return template.render(
        scored=scored,
        report=report,
        notes=notes_with_failures(report.notes, report.checks),
        failures=explain(report.checks),
        list_passed=list_passed,
    )


def notebook_html(report: Report) -> str:
    """For a notebook's cell. That is part of another page, so its styles reach only itself."""
    template = environment().get_template("notebook.html")
    return template.render(report=report, result=result_html(report))


def stylesheet() -> Markup:
    """For a page of another feature that shows results, code or exhibits."""
    sheets = (_FOLDER / name for name in ("style.css", "work.css"))
    return Markup("".join(sheet.read_text(encoding="utf-8") for sheet in sheets))


@cache
def environment(*folders: Path) -> Environment:
    """For the reports' templates, and for those in `folders` that build on them."""
    made = Environment(
        loader=FileSystemLoader([*folders, _FOLDER]),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    made.filters |= {"counted": count, "points": "{:g}".format, "check_rows": check_rows}
    made.tests["marked"] = lambda value: isinstance(value, Marked)
    made.tests["frame"] = lambda value: isinstance(value, Frame)
    return made
