"""Matplotlib's list of fonts. It would make one in each child, whose home is an empty folder."""

import json
from contextlib import suppress
from pathlib import Path

from grader.sandbox.launchers import Launcher
from grader.storage import cache_folder, digest, write_whole

FontLists = list[tuple[str, str]]  # each file's name and text


class FontCache:
    """Keeps the lists between runs, for each kind of sandbox."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher

    def recall(self) -> FontLists:
        """Return the lists that were kept, if there are any."""
        try:
            return [(name, text) for name, text in json.loads(self._path().read_bytes())]
        except (OSError, ValueError, TypeError):
            return []

    def keep(self, lists: FontLists) -> None:
        """Store the lists. Every student gets these, so no student may have had a hand in them."""
        with suppress(OSError):
            write_whole(self._path(), json.dumps(lists).encode())

    def _path(self) -> Path:
        key = digest(self._launcher.platform, self._launcher.protections)
        return cache_folder() / f"fonts-{key}.json"
