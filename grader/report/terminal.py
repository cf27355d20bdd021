"""Drawing a report in a terminal. Everything goes in as Text, so nothing is read as markup."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from grader.report.model import CheckResult, Detail, Marked, Report
from grader.text import count, printable, wrap_call

WIDTH = 80
_DETAILED = 2  # failures; more would push the first one off the screen
_LOOKS = {
    "passed": ("✓", "green"),
    "skipped": ("-", "dim"),
    "pending": ("?", "cyan"),
    "failed": ("✗", "red"),
}
_BROKE = "!", "yellow"
_GROUPS = {"case": "Visible cases", "property": "Properties", "test": "Tests", "rubric": "Rubric"}


def print_report(report: Report, console: Console, reveal: bool = False) -> None:
    width = min(console.width, WIDTH)
    if console.options.ascii_only:
        with console.capture() as capture:
            console.print(draw(report, reveal), width=width)
        plain = capture.get().translate(str.maketrans("✓✗━…·", "+x#~-"))
        console.file.write(plain.encode("ascii", "backslashreplace").decode())
    else:
        console.print(draw(report, reveal), width=width)


def draw(report: Report, reveal: bool = False) -> RenderableType:
    title = Text.assemble((printable(report.title), "bold"), (f"  {printable(report.file)}", "dim"))
    return Group(title, *draw_rows(report), *draw_feedback(report, reveal), *draw_score(report))


def draw_rows(report: Report) -> Iterator[RenderableType]:
    width = max((len(_points(check)) for check in report.checks), default=0)
    for heading, checks in groupby(report.checks, _group):
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=3, justify="right")
        table.add_column(ratio=1, overflow="fold")
        table.add_column(width=7)
        table.add_column(width=width, justify="right")
        for check in checks:
            symbol, style = _LOOKS.get(check.verdict, _BROKE)
            name = Text(printable(check.name), "dim" if check.verdict == "skipped" else "")
            verdict = Text(check.verdict, style)
            table.add_row(Text(symbol, style), name, verdict, Text(_points(check), "dim"))
        yield from (Text(), Text(heading, "bold"), table)


def draw_feedback(report: Report, reveal: bool = False) -> Iterator[RenderableType]:
    """The first failures in detail, the notes, and the likely mistake."""
    failures = [check for check in report.checks if check.verdict != "passed"]
    distinct = {check.message: check for check in reversed(failures) if check.detail}
    shown = [check for check in failures if distinct.get(check.message) is check][:_DETAILED]
    if reveal:
        shown += [
            check for check in failures if check.hidden and check not in shown and check.detail
        ]
    for check in shown:
        yield from (Text(), _failure(check))
    notes = [*report.notes, *(check.message for check in failures if check.verdict == "skipped")]
    notes += [f'"{c.name}" is left to your instructor.' for c in failures if c.verdict == "pending"]
    asides = [("Note", "yellow", note) for note in notes]
    if not (report.diagnosis or shown):  # one thing at a time
        hinted = [c for c in failures if c.hint and c.hidden and c.verdict == "failed"]
        asides += [("Hint", "cyan", f"{c.name}: {c.hint}") for c in hinted[:_DETAILED]]
    if rows := [(Text(a, style), printable(b)) for a, style, b in dict.fromkeys(asides) if b]:
        yield from (Text(), _labelled(rows))
    if report.diagnosis:
        hint = Text(printable(report.diagnosis))
        yield Text()
        yield Panel(hint, title="Likely mistake", title_align="left", border_style="cyan")


def draw_score(report: Report) -> Iterator[RenderableType]:
    colour = "green" if report.passed else "yellow" if report.score else "red"
    filled = int(30 * report.score / report.max_score) if report.max_score else 30 * report.passed
    mark = f"  pass mark {report.pass_mark:g}" if report.pass_mark is not None else ""
    yield Text()
    yield Text.assemble(
        (f"Score {report.score:g}/{report.max_score:g}  ", f"bold {colour}"),
        ("━" * filled, colour),
        ("·" * (30 - filled), "dim"),
        (mark, "dim"),
    )
    yield Text(printable(next_step(report)))
    yield Text(f"Sandbox: {', '.join(report.protections)}", "dim")


def next_step(report: Report) -> str:
    failures = [check for check in report.checks if check.verdict not in ("passed", "pending")]
    if not failures and (left := report.hidden_remaining):
        remain = "remains" if left == 1 else "remain"
        return f"All visible checks passed; {count(left, 'hidden check')} {remain}."
    if not failures:
        pending = any(check.verdict == "pending" for check in report.checks)
        return "Every automatic check passed." if pending else "All checks passed. Well done!"
    if report.passed:
        return f"You reached the pass mark, with {count(len(failures), 'check')} still to mend."
    if report.diagnosis:
        return "Next: mend the likely mistake above, then grade again."
    if report.notes and not any(check.detail for check in failures):
        return "Next: start with the note above, then grade again."
    if failures[0].hidden:
        return "Next: only hidden checks fail. Their names say what to reread in the task."
    return f'Next: make "{failures[0].name}" pass, then grade again.'


def _group(check: CheckResult) -> str:
    return "Hidden checks" if check.hidden else _GROUPS[check.kind]


def _points(check: CheckResult) -> str:
    return f"{check.score:g}/{check.max_score:g}"


def _failure(check: CheckResult) -> RenderableType:
    rows = list(_detail_rows(check.detail or Detail()))
    rows += [("hint", Text(printable(check.hint), "cyan"))] if check.hint else []
    symbol, colour = _LOOKS.get(check.verdict, _BROKE)
    # No box around it: the call must survive being copied.
    return Group(
        Text(f"{symbol} {printable(check.name)}", f"bold {colour}"),
        Padding(Text(printable(check.message)), (0, 0, 0, 2), expand=False),
        Padding(_labelled([(Text(label, "dim"), text) for label, text in rows]), (0, 0, 0, 2)),
    )


def _detail_rows(detail: Detail) -> Iterator[tuple[str, Text | str]]:
    if detail.setup:
        yield "with", detail.setup
    for step in detail.steps:
        lines = wrap_call(step.call, WIDTH - 12).split("\n")
        yield "call", "\n".join(lines if len(lines) < 40 else [*lines[:30], "… (more in --json)"])
        if step.returned:
            yield "returned", step.returned
    if detail.expected:
        yield "expected", _marked(detail.expected, "green")
    if detail.actual:
        yield "actual", _marked(detail.actual, "red")
    if detail.assertion:
        yield "check", detail.assertion
    if detail.printed:
        lines = detail.printed.rstrip("\n").split("\n")
        yield (
            "printed",
            "\n".join(lines if len(lines) < 13 else [*lines[:11], "… (the rest was cut)"]),
        )
    for frame in detail.traceback:
        yield "at", Text.assemble((frame.place, "yellow"), f"\n  {frame.code}")


def _marked(value: Marked, colour: str) -> Text:
    return Text.assemble(value.before, (value.marked, f"bold underline {colour}"), value.after)


def _labelled(rows: list[tuple[Text, Text | str]] | list[tuple[Text, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(label, Text(text) if isinstance(text, str) else text)
    return table
