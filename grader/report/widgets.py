"""The pieces that every terminal renderer draws with."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

WIDTH = 80

_REPORT_SYMBOLS = str.maketrans("✓✗━…·", "+x#~-")
_SCREEN_SYMBOLS = str.maketrans("●↑↓•", "*^v*")
_LOOKS = {
    "passed": ("✓", "green"),
    "skipped": ("-", "dim"),
    "pending": ("?", "cyan"),
    "failed": ("✗", "red"),
    "partial": ("~", "yellow"),
}


def verdict_look(verdict: str) -> tuple[str, str]:
    """Return the symbol and the Rich style that show a verdict."""
    return _LOOKS.get(verdict, ("!", "yellow"))


def plain_text(*parts: RenderableType) -> str:
    """Return the parts as they are drawn at the full width, without styles."""
    console = Console(
        width=WIDTH, color_system=None, markup=False, emoji=False, force_jupyter=False
    )
    with console.capture() as capture:
        console.print(Group(*parts))
    return capture.get()


def height(*parts: RenderableType) -> int:
    """Return how many lines the parts take at the full width."""
    return plain_text(*parts).count("\n")


def label_grid(
    rows: Iterable[tuple[Text | str, Text | str]],
    label_style: str = "",
    label_width: int | None = None,
) -> Table:
    """Lay out labels in one column, at least `label_width` wide, with their texts beside them."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style=label_style, no_wrap=True, min_width=label_width)
    grid.add_column(overflow="fold")
    for label, text in rows:
        grid.add_row(_as_text(label), _as_text(text))
    return grid


def _as_text(text: Text | str) -> Text:
    """Wrap a plain string, which Rich would otherwise read as markup."""
    return Text(text) if isinstance(text, str) else text


def to_ascii(text: str, keep_width: bool = False) -> str:
    """Convert text for an ASCII terminal: our symbols get look-alikes, and the rest is escaped.

    An escape would push a full screen out of shape, so `keep_width` gives one character for one.
    """
    text = text.translate(_REPORT_SYMBOLS)
    if keep_width:
        return text.translate(_SCREEN_SYMBOLS).encode("ascii", "replace").decode()
    return text.encode("ascii", "backslashreplace").decode()


@contextmanager
def progress_bar(label: str, time_left: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on stderr, if that is a terminal, and yield `update(done, total)` to move it.

    The bar shows the time that has passed, or with `time_left` a percentage and an estimate.
    """
    from rich import progress  # grading one file draws no bar, and need not wait for this

    steps = progress.MofNCompleteColumn()
    if time_left:
        columns = [*progress.Progress.get_default_columns(), steps]
    else:
        description = progress.TextColumn("{task.description}")
        columns = [description, progress.BarColumn(), steps, progress.TimeElapsedColumn()]
    console = Console(stderr=True)
    bar = progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    )
    with bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
