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
from typing import Any, NamedTuple

from grader.sandbox import protocol
from grader.sandbox.child.notebook.figure_data import describe

_MOST_KEPT = 100
_LONGEST_SIDE = 1200  # of a picture, in pixels
_CONFIGURATION = ".matplotlib"  # in the scratch folder


class _Drawn(NamedTuple):
    figure: Any
    line: int  # of the top-level statement that made it, or 0 if a check's call did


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
        return [(each.line, describe(each.figure)) for each in self._visible()]

    def picture(self, index: int) -> bytes:
        """Return one of `figures` as a PNG file."""
        figure, file = list(self._visible())[index].figure, io.BytesIO()
        dpi = min(figure.dpi, _LONGEST_SIDE / max(figure.get_size_inches()))
        figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
        return file.getvalue()

    def _visible(self) -> Iterator[_Drawn]:
        return (each for each in self._drawn if each.figure.axes)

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
            warnings.filterwarnings("ignore", message=".* is non-interactive, and thus cannot")
        return self._pyplot is not None

    def _around(self, name: str, handler: Callable[..., Any]) -> None:
        real = getattr(self._pyplot, name)

        @wraps(real)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return handler(real, *args, **kwargs)

        setattr(self._pyplot, name, replacement)

    def _keep(self, real: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        manager = real(*args, **kwargs)
        self._drawn.append(_Drawn(manager.canvas.figure, self.line))
        return manager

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


SCREEN = Screen()
