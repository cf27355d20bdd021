"""Drawing the course's list, and the parts of the watch screen."""

from collections.abc import Iterator
from functools import lru_cache

from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.rule import Rule
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from grader.report import Report
from grader.report.failure_block import draw_steps
from grader.report.failures import traced_failures
from grader.report.rows import draw_rows, draw_sections
from grader.report.terminal import (
    draw_diagnosis,
    draw_feedback,
    draw_whole_feedback,
    next_step,
    score_label,
)
from grader.report.totals import sections
from grader.report.widgets import to_ascii, verdict_look
from grader.student.only import PartialReport
from grader.student.progress import Standing
from grader.text import count, printable

Lines = list[list[Segment]]

_LOOKS = {
    "done": ("✓", "green"),
    "started": ("●", "yellow"),
    "new": ("·", "dim"),
    "broken": ("!", "red"),
}
_UNMARKED = verdict_look("pending")
_LOOK_ALIKES = str.maketrans("←→─▌", "<>-|")  # beyond those of a report
_WIDEST_TEXT = 100
_MOST_SYMBOLS = 30  # a longer course gets only the count
_NOT_MARKED = "The visible checks pass. The rest can't be marked in this copy."
KEYS = {
    "h": "hint",
    "s": "steps",
    "t": "task",
    "r": "lesson",
    "u": "submit",
    "l": "list",
    "n": "next",
    "p": "prev",
    "q": "quit",
}
LIST_KEYS = {"↑↓": "choose", "Enter": "open", "l": "back", "q": "quit"}


def render(console: Console, *parts: RenderableType) -> Lines:
    """Render the parts as lines of this console's width, which can be counted and scrolled."""
    return console.render_lines(Group(*parts), pad=False)


def segments(console: Console, lines: Lines) -> Iterator[Segment]:
    """Yield the lines' segments and line ends, in characters that this terminal has."""
    plain = console.options.ascii_only
    for line in lines:
        for text, style, _ in line:
            shown = to_ascii(text.translate(_LOOK_ALIKES), keep_width=True) if plain else text
            yield Segment(shown, style)
        yield Segment.line()


def print_plainly(console: Console, *parts: RenderableType) -> None:
    """Print the parts in characters that this terminal has."""
    lines = render(console, *parts)
    console.print(Segments(segments(console, lines)))


def _is_unmarked(standing: Standing) -> bool:
    return standing.state == "done" and not standing.marked


def _look(standing: Standing) -> tuple[str, str]:
    return _UNMARKED if _is_unmarked(standing) else _LOOKS[standing.state]


def draw_course(course: list[Standing]) -> Iterator[RenderableType]:
    """Draw a line for each exercise, the progress, and the command to go on with."""
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "right", "left", "left", "left"):
        table.add_column(justify=justify, overflow="fold")
    for number, each in enumerate(course, 1):
        symbol, style = _look(each)
        table.add_row(
            Text(symbol, style),
            Text(str(number)),
            Text(printable(each.name), "bold"),
            Text(printable(each.title)),
            Text(each.summary, style),
        )
    yield from (table, Text(), draw_progress(course))
    to_mark = [each for each in course if each.to_self_mark]
    if any(_is_unmarked(each) and not each.to_self_mark for each in course):
        yield Text.assemble(_UNMARKED, f" {_NOT_MARKED}")
    for each in to_mark:
        command = f"grade self-mark {printable(each.name)}"
        yield Text.assemble(_UNMARKED, f" Mark your written work: {command}")
    if following := next((each for each in course if each.state != "done"), None):
        verb = "grade" if following.state == "broken" else "grade watch"
        yield Text(f"Next: {verb} {printable(following.name)}")


def draw_choices(course: list[Standing], chosen: int) -> Iterator[RenderableType]:
    """Draw exactly one line for each exercise, so that the chosen one can be scrolled into view."""
    digits = len(str(len(course)))
    for index, each in enumerate(course):
        symbol, style = _look(each)
        pointer, emphasis = (">", "reverse") if index == chosen else (" ", "")
        title = " ".join(printable(each.title or each.name).split())
        label = Text.assemble(
            f"{pointer} ", (symbol, style), f" {index + 1:>{digits}} ", (title, emphasis)
        )
        yield _spread(label, Text(each.summary, style))


def draw_progress(course: list[Standing]) -> Text:
    """Draw a symbol for each exercise, and how many are done or only pass the checks that ran."""
    unmarked = sum(map(_is_unmarked, course))
    done = sum(each.state == "done" for each in course) - unmarked
    if not unmarked:
        tally = f"{done}/{len(course)} done"
    elif done:
        tally = f"{done}/{len(course)} done, {unmarked} not marked"
    else:
        tally = f"{unmarked}/{len(course)} pass visible checks"
    symbols = [_look(each) for each in course] if len(course) <= _MOST_SYMBOLS else []
    return Text.assemble(*symbols, f" {tally}")


def draw_header(course: list[Standing], index: int) -> Iterator[RenderableType]:
    """Draw the title of the exercise at `index`, beside the progress through the course."""
    title = printable(course[index].title or course[index].name)
    yield _spread(Text(f"{index + 1}. {title}", "bold"), draw_progress(course))
    yield Rule(style="dim")


@lru_cache(maxsize=1)
def markdown_lines(console: Console, text: str, width: int) -> Lines:
    """Render Markdown. The last result is kept, since this takes longer than grading a save."""
    markdown = Markdown(printable(text), code_theme="ansi_dark", hyperlinks=False)
    options = console.options.update_width(min(width, _WIDEST_TEXT))
    return console.render_lines(markdown, options, pad=False)


def draw_result(report: Report) -> Iterator[RenderableType]:
    """Draw what failed. The likely mistake comes first, as there may be room for little else."""
    yield from draw_diagnosis(report.diagnosis)
    yield from draw_feedback(report.checks, report.notes)
    yield from draw_sections(report.checks, list_passed=False)


def draw_trace(report: Report | None) -> list[RenderableType]:
    """Draw the first traced call step by step, at any length."""
    for failure in traced_failures(report.checks if report else []):
        return [draw_steps(failure), Text()]
    return [Text("There is no failing call to show step by step.", "yellow"), Text()]


def draw_status(report: Report, runs: int, is_last: bool) -> Iterator[RenderableType]:
    """Draw the score, a tick or a cross for each check, and what to do next.

    Work that passes with hidden checks missing gets no score or ticks, since it may be wrong.
    """
    if report.passed and report.hidden_remaining:
        score = Text("Not marked yet", "bold cyan")
    else:
        score = Text.assemble(score_label(report), *map(verdict_look, _ticks(report)))
    yield _spread(score, Text(f"Run {runs}", "dim"))
    advice = printable(next_step(report)).replace("grade again", "save")
    if report.passed and not is_last:
        advice += " Press n to go on."
    yield Text(advice)


def _ticks(report: Report) -> Iterator[str]:
    """Yield a verdict for each question, and for each check that belongs to none."""
    for section in sections(report.checks):
        if section.question:
            yield section.verdict
        else:
            yield from ("failed" if c.failed else c.verdict for c in section.checks.values())


def draw_partial(partial: PartialReport, reveal: bool) -> Iterator[RenderableType]:
    """Draw the result of --only, with no score, no bar and no praise."""
    checks = partial.checks
    yield Text.assemble((printable(partial.title), "bold"), (f"  {printable(partial.file)}", "dim"))
    yield from draw_rows(checks)
    yield from draw_whole_feedback(checks, partial.notes, diagnosis=None, reveal=reveal)
    passed = sum(check.verdict == "passed" for check in checks)
    tally = f'Only "{printable(partial.only)}": {passed} of {count(len(checks), "check")} passed'
    others = partial.left_out + partial.hidden_remaining
    yield Text()
    yield Text(f"{tally}, {others} left out.", "bold")
    yield Text("This is not a score. For that, grade again without --only.")
    yield Text(f"Sandbox: {', '.join(partial.protections)}", "dim")


def draw_keys(uses: dict[str, str], caption: str, more: int) -> Iterator[RenderableType]:
    """Draw a line about the file, the keys, and how many `more` lines lie below the screen."""
    yield Text(printable(caption), "dim", no_wrap=True, overflow="ellipsis")
    keys = [Text.assemble((key, "bold"), f" {use}") for key, use in uses.items()]
    below = Text(f"↓ {more} more" if more else "", "cyan")
    yield _spread(Text("  ").join(keys), below)


def _spread(left: Text, right: Text) -> Table:
    row = Table.grid(expand=True, padding=(0, 1))
    row.add_column(ratio=1, no_wrap=True)
    row.add_column(no_wrap=True)
    row.add_row(left, right)
    return row
