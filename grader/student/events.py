"""Keys and saves, as one queue."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

import watchfiles

_QUIET_MS = 5  # an editor saves in several steps; a step that comes later is only graded again
_NAMES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H", "k"), "up"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P", "j"), "down"),
    **dict.fromkeys(("\x1b[D", "\x1bOD", "\xe0K"), "left"),
    **dict.fromkeys(("\x1b[C", "\x1bOC", "\xe0M"), "right"),
    **dict.fromkeys(("\x1b[5~", "\xe0I", "b"), "page up"),
    **dict.fromkeys(("\x1b[6~", "\xe0Q", " "), "page down"),
    **dict.fromkeys(("\x03", "\x04"), "q"),
    **dict.fromkeys(("\r", "\n"), "enter"),
    "\x1b": "escape",
}


@dataclass(frozen=True)
class Saved:
    """A file in the watched folder may have changed."""


@dataclass(frozen=True)
class KeyPressed:
    """A key was pressed."""

    key: str  # a character in lower case, or a name such as "page up"


@dataclass(frozen=True)
class WatchFailed:
    """Watching the folder failed, so no more saves will be noticed."""

    reason: str


Events = SimpleQueue[Saved | KeyPressed | WatchFailed]
QUIT = KeyPressed("q")


@contextmanager
def listen(folder: Path) -> Iterator[Events]:
    """Take over the keyboard and watch the folder, until the block ends."""
    events = Events()
    stop = threading.Event()
    saves = threading.Thread(target=_report_saves, args=(folder, events, stop))
    with _unbuffered_keys():
        threading.Thread(target=_report_keys, args=(events,), daemon=True).start()
        saves.start()
        try:
            yield events
        finally:
            stop.set()
            saves.join()


def _report_saves(folder: Path, events: Events, stop: threading.Event) -> None:
    try:
        batches = watchfiles.watch(
            folder, step=_QUIET_MS, stop_event=stop, rust_timeout=500, yield_on_timeout=True
        )
        for number, changes in enumerate(batches):
            if changes or number == 0:  # the first also covers a save made before watching began
                events.put(Saved())
    except (OSError, RuntimeError) as error:
        events.put(WatchFailed(f"{folder} can't be watched: {error}"))


def _report_keys(events: Events) -> None:
    while typed := _read_keys():
        for key in re.findall(r"\x1b[\[O][\d;]*.|\xe0.|.", typed, re.DOTALL):
            name = _NAMES.get(key, key.lower())
            events.put(KeyPressed(name))
    events.put(QUIT)


if sys.platform == "win32":
    from contextlib import nullcontext as _unbuffered_keys

    from click import getchar as _read_keys
else:
    import termios
    import tty

    def _read_keys() -> str:
        try:
            return os.read(0, 64).decode(errors="replace")
        except OSError:  # the terminal has gone
            return ""

    @contextmanager
    def _unbuffered_keys() -> Iterator[None]:
        before = termios.tcgetattr(0)
        tty.setcbreak(0)
        try:
            yield
        finally:
            termios.tcsetattr(0, termios.TCSAFLUSH, before)
