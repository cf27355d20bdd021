"""Drawing a report in a terminal. Everything goes in as Text, so nothing is read as markup."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from grader.checks.outcome import Detail, Frame
from grader.checks.registry import KINDS
from grader.report.details import DetailRow, detail_rows
from grader.report.model import CheckResult, Report
from grader.report.widgets import WIDTH, label_grid, to_ascii
from grader.text import count, printable, wrap_call
from grader.values.show import Marked

_BAR_WIDTH = 30
_DETAILED = 2  # failures; more would push the first one off the screen
_LOOKS = {
    "passed": ("✓", "green"),
    "skipped": ("-", "dim"),
    "pending": ("?", "cyan"),
    "failed": ("✗", "red"),
}
_BROKE = "!", "yellow"


def print_report(report: Report, console: Console, reveal: bool = False) -> None:
    """Print the whole report, in characters that this terminal has."""
    width = min(console.width, WIDTH)
    if console.options.ascii_only:
        with console.capture() as capture:
            console.print(draw(report, reveal), width=width)
        console.file.write(to_ascii(capture.get()))
    else:
        console.print(draw(report, reveal), width=width)


def draw(report: Report, reveal: bool = False) -> RenderableType:
    """The whole report. With `reveal`, every hidden failure that has detail is shown too."""
    title = Text(printable(report.title), "bold")
    file = Text(f"  {printable(report.file)}", "dim")
    return Group(
        Text.assemble(title, file),
        *draw_rows(report.checks),
        *draw_feedback(report.checks, report.notes, report.diagnosis, reveal),
        *draw_score(report),
    )


def draw_rows(checks: Sequence[CheckResult]) -> Iterator[RenderableType]:
    """A line for each check, under the heading of its group."""
    points_width = max((len(_points(check)) for check in checks), default=0)
    for heading, group in groupby(checks, _group):
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=3, justify="right")
        table.add_column(ratio=1, overflow="fold")
        table.add_column(width=7)
        table.add_column(width=points_width, justify="right")
        for check in group:
            symbol, style = _LOOKS.get(check.verdict, _BROKE)
            name = Text(printable(check.name), "dim" if check.verdict == "skipped" else "")
            verdict = Text(check.verdict, style)
            points = Text(_points(check), "dim")
            table.add_row(Text(symbol, style), name, verdict, points)
        yield from (Text(), Text(heading, "bold"), table)


def draw_feedback(
    checks: Sequence[CheckResult],
    notes: Sequence[str] = (),
    diagnosis: str | None = None,
    reveal: bool = False,
) -> Iterator[RenderableType]:
    """The first failures in detail, the notes, and the likely mistake."""
    failures = [check for check in checks if check.verdict != "passed"]
    detailed = _worth_detail(failures, reveal)
    for check in detailed:
        yield from (Text(), _failure(check))
    asides = _asides("Note", "yellow", [*notes, *_notes_on(failures)])
    if not (diagnosis or detailed):  # one thing at a time
        asides += _asides("Hint", "cyan", _hidden_hints(failures))
    if asides:
        yield from (Text(), label_grid(asides))
    yield from draw_diagnosis(diagnosis)


def draw_diagnosis(diagnosis: str | None) -> Iterator[RenderableType]:
    """The likely mistake in a box, or nothing."""
    if diagnosis:
        hint = Text(printable(diagnosis))
        yield Text()
        yield Panel(hint, title="Likely mistake", title_align="left", border_style="cyan")


def feedback_text(
    checks: Sequence[CheckResult], notes: Sequence[str] = (), diagnosis: str | None = None
) -> str:
    """What `draw_feedback` draws, as plain text. Lines keep the spaces that pad them."""
    console = Console(width=WIDTH, color_system=None, markup=False, emoji=False)
    with console.capture() as capture:
        console.print(Group(*draw_feedback(checks, notes, diagnosis)))
    return capture.get()


def draw_score(report: Report) -> Iterator[RenderableType]:
    """The score with its bar, what to do next, and how the code was confined."""
    colour = _score_colour(report)
    if report.max_score:
        filled = int(_BAR_WIDTH * report.score / report.max_score)
    else:
        filled = _BAR_WIDTH if report.passed else 0
    pass_mark = f"  pass mark {report.pass_mark:g}" if report.pass_mark is not None else ""
    yield Text()
    yield Text.assemble(
        score_label(report),
        ("━" * filled, colour),
        ("·" * (_BAR_WIDTH - filled), "dim"),
        (pass_mark, "dim"),
    )
    yield Text(printable(next_step(report)))
    yield Text(f"Sandbox: {', '.join(report.protections)}", "dim")


def score_label(report: Report) -> Text:
    """The score in its colour, with room after it for a bar."""
    return Text(f"Score {report.score:g}/{report.max_score:g}  ", f"bold {_score_colour(report)}")


def _score_colour(report: Report) -> str:
    if report.passed:
        return "green"
    return "yellow" if report.score else "red"


def next_step(report: Report) -> str:
    """One sentence on where the student stands, or on what to mend first."""
    failures = [check for check in report.checks if check.failed]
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
    return "Hidden checks" if check.hidden else KINDS[check.kind].heading


def _points(check: CheckResult) -> str:
    return f"{check.score:g}/{check.max_score:g}"


def _worth_detail(failures: list[CheckResult], reveal: bool) -> list[CheckResult]:
    """The first few that say different things."""
    explained = [check for check in failures if check.detail]
    by_message: dict[str, CheckResult] = {}
    for check in explained:
        by_message.setdefault(check.message, check)
    chosen = list(by_message.values())[:_DETAILED]
    if reveal:
        chosen += [check for check in explained if check.hidden and check not in chosen]
    return chosen


def _notes_on(failures: list[CheckResult]) -> list[str]:
    """Why some checks were not judged."""
    skipped = [check.message for check in failures if check.verdict == "skipped"]
    pending = [check.name for check in failures if check.verdict == "pending"]
    return skipped + [f'"{name}" is left to your instructor.' for name in pending]


def _hidden_hints(failures: list[CheckResult]) -> list[str]:
    failed = [check for check in failures if check.hidden and check.verdict == "failed"]
    hints = [f"{check.name}: {check.hint}" for check in failed if check.hint]
    return hints[:_DETAILED]


def _asides(label: str, style: str, texts: list[str]) -> list[tuple[Text, str]]:
    """Rows for a label grid, with each text only once."""
    return [(Text(label, style), printable(text)) for text in dict.fromkeys(texts) if text]


def _failure(check: CheckResult) -> RenderableType:
    details = detail_rows(check.detail or Detail())
    rows = [(Text(row.label, "dim"), _detail_value(row)) for row in details]
    if check.hint:
        rows.append((Text("hint", "dim"), Text(printable(check.hint), "cyan")))
    symbol, colour = _LOOKS.get(check.verdict, _BROKE)
    indent = (0, 0, 0, 2)
    # No box around it: the call must survive being copied.
    return Group(
        Text(f"{symbol} {printable(check.name)}", f"bold {colour}"),
        Padding(Text(printable(check.message)), indent, expand=False),
        Padding(label_grid(rows), indent),
    )


def _detail_value(row: DetailRow) -> Text:
    value = row.value
    if isinstance(value, Marked):
        colour = "green" if row.label == "expected" else "red"
        return Text.assemble(value.before, (value.marked, f"bold underline {colour}"), value.after)
    if isinstance(value, Frame):
        return Text.assemble((value.place, "yellow"), f"\n  {value.code}")
    if row.label == "call":
        call = wrap_call(value, WIDTH - 12)
        return Text(_cut_lines(call, most=39, kept=30, ending="… (more in --json)"))
    if row.label == "printed":
        printed = value.rstrip("\n")
        return Text(_cut_lines(printed, most=12, kept=11, ending="… (the rest was cut)"))
    return Text(value)


def _cut_lines(text: str, *, most: int, kept: int, ending: str) -> str:
    lines = text.split("\n")
    if len(lines) <= most:
        return text
    return "\n".join([*lines[:kept], ending])
