"""Drawing one failure in a terminal, whole or shortened to fit."""

from textwrap import TextWrapper

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from grader.checks.outcome import Detail, Frame
from grader.report.details import DetailRow, check_rows
from grader.report.failures import Failure
from grader.report.widgets import WIDTH, height, label_grid, verdict_look
from grader.text import printable, shared_length, wrap_call
from grader.values.show import Marked

Row = tuple[str, Text]  # a label and its value

_INDENT = 0, 0, 0, 2
_VALUE_WIDTH = WIDTH - 12
_LEAD_IN = 30  # characters that a shortened value keeps before its difference
_PRINTED_LINES = 12
_TERMINAL_LINES = 4  # of a program's run, once it is shortened
_TRACE_INDENT = 15  # of a line's second part
# The labels of the rows to shorten, in order. Those in one tuple are shortened together.
_SHORTENING_ORDER = [
    ("traced", "trace"),
    ("printed",),
    ("with", "call", "returned"),
    ("at",),
    ("message",),
    ("values",),
    ("hint", "check"),
    ("terminal",),
    ("expected", "actual"),
    ("why",),
]


def draw_failure(failure: Failure) -> RenderableType:
    """Draw the failure whole, however many lines it takes."""
    return _block(failure, _rows(failure))


def draw_steps(failure: Failure) -> RenderableType:
    """Draw only the failure's message, its call on one line, and its trace."""
    rows = _shorten(_rows(failure), ("call",), failure.check.detail or Detail())
    wanted = "traced" if any(label == "traced" for label, _ in rows) else "call"
    kept = [row for row in rows if row[0] in ("message", wanted, "trace")]
    return _block(Failure(failure.check, []), kept)


def fit_failure(failure: Failure, room: int) -> tuple[RenderableType, list[RenderableType]]:
    """Draw the failure in about `room` lines. Also return the shortened rows in full."""
    whole = rows = _rows(failure)
    detail = failure.check.detail or Detail()
    shortened: set[str] = set()
    for labels in _SHORTENING_ORDER:
        if height(_block(failure, rows)) <= room:
            break
        shorter = _shorten(rows, labels, detail)
        if shorter != rows:
            shortened.update(labels)
            rows = shorter
    if not shortened:
        return _block(failure, rows), []
    heading = Text(f"In full: {printable(failure.check.name)}", "dim")
    in_full = _grid([(label, value) for label, value in whole if label in shortened])
    return _block(failure, rows), [Text(), heading, in_full]


def _rows(failure: Failure) -> list[Row]:
    """Return the message as the first row, and then the labelled rows that go under it."""
    rows = [("message", Text(printable(failure.check.message)))]
    rows += [(row.label, _value(row)) for row in check_rows(failure.check)]
    return rows


def _block(failure: Failure, rows: list[Row]) -> RenderableType:
    check = failure.check
    symbol, colour = verdict_look(check.verdict)
    (_, message), *labelled = rows
    # No box around it: the call must survive being copied.
    parts: list[RenderableType] = [
        Text(f"{symbol} {printable(check.name)}", f"bold {colour}"),
        Padding(message, _INDENT, expand=False),
        _grid(labelled),
    ]
    if failure.also:
        parts.append(Text(f"  {printable(failure.also)}", "dim"))
    return Group(*parts)


def _grid(rows: list[Row]) -> RenderableType:
    return Padding(label_grid((Text(label, "dim"), value) for label, value in rows), _INDENT)


def _value(row: DetailRow) -> Text:
    value = row.value
    if isinstance(value, Marked):
        colour = "green" if row.label == "expected" else "red"
        return Text.assemble(value.before, (value.marked, f"bold underline {colour}"), value.after)
    if isinstance(value, Frame):
        return Text.assemble((value.place, "yellow"), f"\n  {value.code}")
    if row.label in ("call", "traced"):
        return Text(wrap_call(value, _VALUE_WIDTH))
    if row.label == "trace":
        wrapper = TextWrapper(_VALUE_WIDTH, subsequent_indent=" " * _TRACE_INDENT)
        return Text("\n".join(map(wrapper.fill, value.split("\n"))))
    if row.label == "printed":
        lines = value.rstrip("\n").split("\n")
        if len(lines) > _PRINTED_LINES:
            lines[_PRINTED_LINES - 1 :] = ["… (the rest was cut)"]
        return Text("\n".join(lines))
    return Text(value, "cyan" if row.label in ("clue", "hint") else "")


def _shorten(rows: list[Row], labels: tuple[str, ...], detail: Detail) -> list[Row]:
    """Shorten the rows that have these labels: cut each value, and keep the last call or frame."""
    if "call" in labels or "at" in labels:
        repeated = ("call", "returned") if "call" in labels else ("at",)
        starts = [index for index, (label, _) in enumerate(rows) if label == repeated[0]]
        last = max(starts, default=0)
        rows = [row for row in rows[:last] if row[0] not in repeated] + rows[last:]
    return [
        (label, _cut(label, value, detail) if label in labels else value) for label, value in rows
    ]


def _cut(label: str, value: Text, detail: Detail) -> Text:
    width = 2 * _VALUE_WIDTH if label == "message" else _VALUE_WIDTH
    if label == "at" or (value.cell_len <= width and "\n" not in value.plain):
        return value
    if label == "terminal" and detail.terminal:
        return _lines_up_to_the_mark(value, detail.terminal)
    if label == "expected" and detail.expected:
        line = _from(value, _difference_at(detail.expected, detail.actual))
    elif label == "actual" and detail.actual:
        line = _from(value, _difference_at(detail.actual, detail.expected))
    elif label == "call" and detail.steps:
        line = Text(detail.steps[-1].call)
    else:
        line = value.copy()
    first, *more = line.split("\n")
    if more:
        first.append(" …")
    first.truncate(width, overflow="ellipsis")
    return first


def _lines_up_to_the_mark(value: Text, terminal: Marked) -> Text:
    """Keep the few lines that end at the marked one, or the last few where none is marked."""
    lines = list(value.split("\n", allow_blank=True))
    end = terminal.before.count("\n") + 1
    if len(lines) <= _TERMINAL_LINES + 1:
        return value
    start = max(0, end - _TERMINAL_LINES)
    return Text("\n").join([Text("…")] * bool(start) + lines[start:end])


def _from(value: Text, position: int) -> Text:
    """Return the value from a little before the position, but not from before that line's start."""
    line_start = value.plain.rfind("\n", 0, position) + 1
    start = max(line_start, position - _LEAD_IN)
    return Text("…") + value[start:] if start else value.copy()


def _difference_at(value: Marked, other: Marked | None) -> int:
    """Return where the value starts to differ, so that the two are never cut to look the same."""
    if other is None:
        return 0
    if value.marked or other.marked:
        return len(value.before) + shared_length(value.marked, other.marked)
    return shared_length(str(value), str(other))
