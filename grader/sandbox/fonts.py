"""Matplotlib's list of fonts. It would make one in each child, whose home is an empty folder."""

import json
from collections.abc import Callable
from contextlib import suppress

from grader.sandbox.launchers.base import Launcher
from grader.storage import cache_folder, digest, write_whole

FontLists = list[tuple[str, str]]  # each file's name and text

_known: dict[str, FontLists] = {}  # for where the cache can't be written


def font_lists(launcher: Launcher, make: Callable[[], FontLists]) -> FontLists:
    """`make` must ask a child that has no student's file, since every student gets the result."""
    key = digest(launcher.platform, launcher.protections)
    path = cache_folder() / f"fonts-{key}.json"
    if key not in _known:
        try:
            _known[key] = [(name, text) for name, text in json.loads(path.read_bytes())]
        except (OSError, ValueError, TypeError):
            _known[key] = make()
            with suppress(OSError):
                write_whole(path, json.dumps(_known[key]).encode())
    return _known[key]
