"""What the engine and a host say to each other on their line.

the image's path  ->  why it can't be loaded, or nothing
a transport       ->  nothing, once a child is waiting on it
TELL_NEEDS        ->  what the child has missed since it was last asked
END               ->  an Ending, after which the host waits for another transport
"""

from typing import NamedTuple

TELL_NEEDS, END = b"needs", b"end"
KILLED = -9  # the exit code of a child that the engine has ended


class InstanceEnded(NamedTuple):
    exit_code: int
    needs: list[str]
    is_free: bool  # the host can run another child. Otherwise only killing the host stops this one
    failure: str  # of the host itself
