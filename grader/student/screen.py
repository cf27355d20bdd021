"""Drawing the course's list, and the parts of the watch screen."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace
from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.rule import Rule
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from grader.report.model import Report
from grader.report.terminal import draw_feedback, draw_rows, next_step
from grader.student.progress import Standing
from grader.text import printable

Lines = list[list[Segment]]

_LOOKS = {
    "done": ("✓", "green"),
    "started": ("●", "yellow"),
    "new": ("·", "dim"),
    "broken": ("!", "red"),
}
_ASCII = str.maketrans("✓✗●·━…↑↓•", "+x*-#~^v*")
_KEYS = {"h": "hint", "t": "task", "n": "next", "p": "previous", "↑↓": "scroll", "q": "quit"}


def render(console: Console, *parts: RenderableType) -> Lines:
    return console.render_lines(Group(*parts), pad=False)


def segments(console: Console, lines: Lines) -> Iterator[Segment]:
    """Lines with their ends, in characters that this terminal has."""
    plain = console.options.ascii_only
    for line in lines:
        for text, style, _ in line:
            shown = text.translate(_ASCII).encode("ascii", "replace").decode() if plain else text
            yield Segment(shown, style)
        yield Segment.line()


def draw_course(course: list[Standing]) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "right", "left", "left", "left"):
        table.add_column(justify=justify, overflow="fold")
    for number, each in enumerate(course, 1):
        symbol, style = _LOOKS[each.state]
        name, title = Text(printable(each.name), "bold"), Text(printable(each.title))
        table.add_row(
            Text(symbol, style), Text(str(number)), name, title, Text(each.summary, style)
        )
    yield from (table, Text(), draw_progress(course))
    if following := next((each for each in course if each.state != "done"), None):
        verb = "grade" if following.state == "broken" else "grade watch"
        yield Text(f"Next: {verb} {printable(following.name)}")


def draw_progress(course: list[Standing]) -> Text:
    done = sum(each.state == "done" for each in course)
    symbols = [_LOOKS[each.state] for each in course] if len(course) <= 30 else []
    return Text.assemble(*symbols, f" {done}/{len(course)} done")


def draw_header(course: list[Standing], index: int) -> Iterator[RenderableType]:
    title = printable(course[index].title or course[index].name)
    yield _spread(Text(f"{index + 1}. {title}", "bold"), draw_progress(course))
    yield Rule(style="dim")


@lru_cache(maxsize=1)
def task_lines(console: Console, task: str, width: int) -> Lines:
    """Kept, since Markdown takes longer to draw than a save takes to grade."""
    markdown = Markdown(printable(task), code_theme="ansi_dark", hyperlinks=False)
    return console.render_lines(markdown, console.options.update_width(width), pad=False)


def draw_result(report: Report) -> Iterator[RenderableType]:
    """The likely mistake comes first, since the screen may have room for little else."""
    yield from draw_feedback(replace(report, checks=[], notes=[]))
    yield from draw_feedback(replace(report, diagnosis=None))
    if failures := [check for check in report.checks if check.verdict != "passed"]:
        yield from draw_rows(replace(report, checks=failures))


def draw_status(report: Report, runs: int, is_last: bool) -> Iterator[RenderableType]:
    colour = "green" if report.passed else "yellow" if report.score else "red"
    marks = [("✓", "green") if c.verdict == "passed" else ("✗", "red") for c in report.checks]
    score = f"Score {report.score:g}/{report.max_score:g}  "
    yield _spread(Text.assemble((score, f"bold {colour}"), *marks), Text(f"Run {runs}", "dim"))
    advice = printable(next_step(report)).replace("grade again", "save")
    yield Text(advice + (" Press n to go on." if report.passed and not is_last else ""))


def draw_keys(path: str, more: int) -> Iterator[RenderableType]:
    yield Text(f"Edit {printable(path)}", "dim", no_wrap=True, overflow="ellipsis")
    keys = Text("  ").join(Text.assemble((k, "bold"), f" {use}") for k, use in _KEYS.items())
    yield _spread(keys, Text(f"↓ {more} more" if more else "", "cyan"))


def _spread(left: Text, right: Text) -> Table:
    row = Table.grid(expand=True, padding=(0, 1))
    row.add_column(ratio=1, no_wrap=True)
    row.add_column(no_wrap=True)
    row.add_row(left, right)
    return row
