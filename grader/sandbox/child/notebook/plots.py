"""Matplotlib without a screen. Each figure is kept, so that a check can ask what it shows."""

import io
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

from grader.sandbox import protocol
from grader.sandbox.child.notebook.figure_data import describe

_MOST_KEPT = 100
_MAX_KEPT_BYTES = 500_000
_LONGEST_SIDE = 1200  # of a picture, in pixels
_CONFIGURATION = ".matplotlib"  # in the scratch folder


class _Drawn:
    """One figure or, once it has been seen and then cleared, what it showed."""

    def __init__(self, figure: Any, line: int, is_reused: bool = False) -> None:
        self.figure = figure
        self.line = line  # of the top-level statement that made it, or 0 if a check's call did
        self.is_seen = False  # it has been saved or shown
        self.saved_png = b""
        self.kept: tuple[dict[str, Any], bytes] | None = None  # its data and its picture
        self._is_reused = is_reused

    def is_visible(self) -> bool:
        if self.kept:
            return True
        return any(axes.has_data() or not self._is_reused for axes in self.figure.axes)

    def data(self) -> dict[str, Any]:
        return self.kept[0] if self.kept else describe(self.figure)

    def picture(self) -> bytes:
        if self.kept:
            return self.kept[1]
        figure, file = self.figure, io.BytesIO()
        dpi = min(figure.dpi, _LONGEST_SIDE / max(figure.get_size_inches()))
        figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
        return file.getvalue()


class Screen:
    """The keeper of every figure that is drawn.

    As in Jupyter, showing the open figures closes them, and the next plot begins a new one.
    """

    def __init__(self) -> None:
        self.line = 0
        self.notebook: str | None = None  # the name of the main file, if it is one
        self._drawn: deque[_Drawn] = deque(maxlen=_MOST_KEPT)
        self._pyplot: Any = None

    def show(self, *_: object, **__: object) -> None:
        if self._attach():
            numbers = self._pyplot.get_fignums()
            for each in self._drawn:
                each.is_seen |= getattr(each.figure, "number", None) in numbers
            self._pyplot.close("all")

    def forget(self, loaded_too: bool) -> None:
        """Forget what earlier checks drew and, if `loaded_too`, what the top level drew."""
        if self._drawn and (loaded_too or not self._drawn[-1].line):
            self.show()
            kept = [] if loaded_too else [each for each in self._drawn if each.line]
            self._drawn = deque(kept, _MOST_KEPT)

    def figures(self) -> list[tuple[int, dict[str, Any]]]:
        """Return the line and the data of each figure that has something in it."""
        self.show()
        return [(each.line, each.data()) for each in self._visible()]

    def picture(self, index: int) -> bytes:
        """Return one of `figures` as a PNG file."""
        return list(self._visible())[index].picture()

    def _visible(self) -> Iterator[_Drawn]:
        return (each for each in self._drawn if each.is_visible())

    def _attach(self) -> bool:
        """Hook into pyplot if it has been imported by now, and return whether it has."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if self._pyplot is None and pyplot and hasattr(pyplot, "new_figure_manager"):
            self._pyplot = pyplot
            self._drawn += [_Drawn(pyplot.figure(n), self.line) for n in pyplot.get_fignums()]
            self._around("show", lambda real, *args, **kwargs: self.show())
            self._around("pause", lambda real, *args, **kwargs: None)
            self._around("switch_backend", lambda real, *args, **kwargs: real("agg"))
            self._around("new_figure_manager", self._keep)
            self._around("gcf", lambda real: self._last_shown() or real())
            self._around("gca", self._current_axes)
            self._around("savefig", self._save, pyplot.Figure)
            self._around("clear", self._clear, sys.modules["matplotlib.axes._base"]._AxesBase)
            warnings.filterwarnings("ignore", message=".* is non-interactive, and thus cannot")
        return self._pyplot is not None

    def _around(self, name: str, handler: Callable[..., Any], owner: Any = None) -> None:
        owner = owner or self._pyplot
        real = getattr(owner, name)

        @wraps(real)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return handler(real, *args, **kwargs)

        setattr(owner, name, replacement)

    def _keep(self, real: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        manager = real(*args, **kwargs)
        if not self._entry_of(manager.canvas.figure):
            self._drawn.append(_Drawn(manager.canvas.figure, self.line))
        return manager

    def _save(self, real: Callable[..., Any], figure: Any, fname: Any, **kwargs: Any) -> None:
        real(figure, fname, **kwargs)
        if not (drawn := self._entry_of(figure)):  # it was made without pyplot
            self._drawn.append(drawn := _Drawn(figure, self.line))
        drawn.is_seen, drawn.saved_png = True, _png_at(fname)

    def _clear(self, real: Callable[..., Any], axes: Any) -> None:
        """Keep what a figure showed, before a plot in it is wiped. An unseen draft is not kept."""
        figure = axes.figure and axes.figure.figure  # the first may be a subfigure
        drawn = self._entry_of(figure)
        if drawn and drawn.is_seen and axes in figure.axes and axes.has_data():
            with suppress(Exception):  # the student's own call must still work
                # Drawing it again would be at the cost of the student's time.
                drawn.kept = drawn.data(), drawn.saved_png or drawn.picture()
                self._drawn.append(_Drawn(figure, self.line, is_reused=True))
        real(axes)

    def _entry_of(self, figure: Any) -> _Drawn | None:
        return next((each for each in self._drawn if each.figure is figure and not each.kept), None)

    def _current_axes(self, real: Callable[..., Any]) -> Any:
        figure = self._last_shown()
        return figure.gca() if figure else real()

    def _last_shown(self) -> Any:
        """Return the last figure, for a `plt.gca()` after `plt.show()` that only means to look.

        A test's or a script's call does. A library that asks is about to draw, and so is a
        notebook, so they get None.
        """
        caller = sys._getframe(3)  # above the handler and the replacement
        package = caller.f_globals.get("__package__") or "grader"
        draws = not package.startswith("grader") or caller.f_code.co_filename == self.notebook
        if draws or self._pyplot.get_fignums() or not self._drawn:
            return None
        return self._drawn[-1].figure

    def prepare(self, request: protocol.PreparePlots) -> protocol.PlotsReady:
        """Import pyplot, which then finds its list of fonts in place of searching for them."""
        folder = Path(_CONFIGURATION).absolute()
        os.environ["MPLCONFIGDIR"] = str(folder)
        with suppress(Exception):  # the student's own import will raise it again
            folder.mkdir(exist_ok=True)
            for name, text in request.font_lists:
                (folder / name).write_text(text)
            __import__("matplotlib.pyplot")
            self._attach()
        made = [] if request.font_lists else folder.glob("fontlist-*.json")
        return protocol.PlotsReady([(path.name, path.read_text()) for path in made])


def _png_at(target: Any) -> bytes:
    """Return the picture that was just saved, if it is a PNG file of a modest size."""
    with suppress(OSError, TypeError):
        if str(target).endswith(".png") and os.path.getsize(target) <= _MAX_KEPT_BYTES:
            return Path(target).read_bytes()
    return b""


SCREEN = Screen()
