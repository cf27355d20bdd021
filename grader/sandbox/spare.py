"""Keeping a used child for the next check, where its code is proved to leave nothing behind."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.sandbox.children import RunningChild

# After a longer check a new child costs little in comparison, and this one's memory may be in use.
MOST_SECONDS_IN_A_CHECK = 0.1
_MOST_SECONDS_IN_ALL = 10  # well within the system's own limit on a child's time


class Spare:
    """The place for one used child of a submission.

    The proof makes it as good as new. Even so, one that has met a hidden check never serves a
    visible one.
    """

    def __init__(self) -> None:
        self._child: RunningChild | None = None

    def offer(self, child: "RunningChild", seconds: float) -> bool:
        """Keep a child whose last check took so much CPU time, and return whether it was kept."""
        is_quick = seconds <= MOST_SECONDS_IN_A_CHECK and child.cpu_seconds < _MOST_SECONDS_IN_ALL
        if self._child is None and child.is_running and is_quick and _has_one_file(child.folder):
            self._child = child
        return self._child is child

    def take(self, for_hidden: bool, lifetime: float, memory_mb: int) -> "RunningChild | None":
        """Return the child if it suits a check that needs these limits. Otherwise end it."""
        child = self._child
        has_limits = child and child.lifetime >= lifetime and child.memory_mb == memory_mb
        if child and has_limits and (for_hidden or not child.has_met_hidden):
            self._child = None
            return child
        self.close()
        return None

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()


def _has_one_file(folder: str) -> bool:
    """Return whether a scratch folder has only the student's file. A check may write there."""
    try:
        return len(os.listdir(folder)) == 1
    except OSError:
        return False
