"""Drawing a report's list of checks in a terminal, with a subtotal for each question."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from grader.checks.registry import kind_named
from grader.report import CheckResult
from grader.report.totals import Section, sections
from grader.report.widgets import verdict_look
from grader.text import count, printable

_MOST_LISTED = 5  # of the checks of a question that did not pass


class _Row(NamedTuple):
    symbol: Text
    name: Text
    verdict: Text
    points: Text


_Tables = list[tuple[str, list[_Row]]]  # each with its heading


def draw_rows(checks: Sequence[CheckResult]) -> Iterator[RenderableType]:
    """Draw a line for each check, under the heading of its kind."""
    groups = groupby(checks, _heading)
    return _draw([(heading, [_named(check) for check in group]) for heading, group in groups])


def draw_sections(
    checks: Sequence[CheckResult], every_failure: bool = False, list_passed: bool = True
) -> Iterator[RenderableType]:
    """Draw the questions, and then the other checks by kind. Where there are many, fold them."""
    questions = [section for section in sections(checks) if section.question]
    most = len(checks) if every_failure else _MOST_LISTED
    tables = [("Questions", [row for each in questions for row in _question(each, most)])]
    others = [check for check in checks if not check.question]
    others = [check for check in others if list_passed or check.verdict != "passed"]
    for heading, group in groupby(others, _heading):
        tables.append((heading, _without_question(Section(None, dict(enumerate(group))))))
    return _draw([(heading, rows) for heading, rows in tables if rows])


def _draw(tables: _Tables) -> Iterator[RenderableType]:
    points_width = max((len(row.points) for _, rows in tables for row in rows), default=0)
    for heading, rows in tables:
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=3, justify="right")
        table.add_column(ratio=1, overflow="fold")
        table.add_column(width=7)
        table.add_column(width=points_width, justify="right")
        for row in rows:
            table.add_row(*row)
        yield from (Text(), Text(heading, "bold"), table)


def _question(section: Section, most: int) -> list[_Row]:
    if not section.has_subtotal:
        return [_named(check) for check in section.checks.values()]
    name = Text.assemble(_label(section.question), (section.tally, "dim"))
    rows = [_Row(Text(*verdict_look(section.verdict)), name, Text(), Text(section.points))]
    listed = list(section.listed().values())
    shown = listed if len(listed) <= most + 1 else listed[:most]
    for check in shown:
        row = _row(check)
        name = Text.assemble("  ", row.symbol, " ", row.name)
        name.append(" (hidden)" if check.hidden else "", "dim")
        rows.append(row._replace(symbol=Text(), name=name))
    if rest := len(listed) - len(shown):
        rows.append(_Row(Text(), Text(f"    and {rest} more", "dim"), Text(), Text()))
    return rows


def _without_question(section: Section) -> list[_Row]:
    rows = [_row(check) for check in section.listed().values()]
    if folded := section.folded():
        symbol, style = verdict_look("passed")
        name = Text(count(len(folded), "other check" if rows else "check"))
        points = Text(Section(None, folded).points, "dim")
        rows.append(_Row(Text(symbol, style), name, Text("passed", style), points))
    return rows


def _named(check: CheckResult) -> _Row:
    """Return a check's row, with its question in front."""
    row = _row(check)
    return row._replace(name=Text.assemble(_label(check.question), row.name))


def _row(check: CheckResult) -> _Row:
    symbol, style = verdict_look(check.shown_verdict)
    name = Text(printable(check.name), "dim" if check.verdict == "skipped" else "")
    name.append(" (extra credit)" if check.extra_points else "", "dim")
    name.append(" (marked by a model)" if check.by_model else "", "dim")
    verdict, points = Text(check.shown_verdict, style), Text(check.shown_points, "dim")
    return _Row(Text(symbol, style), name, verdict, points)


def _label(question: str | None) -> Text:
    return Text(f"{printable(question)}  " if question else "", "bold")


def _heading(check: CheckResult) -> str:
    return "Hidden checks" if check.hidden else kind_named(check.kind).heading
