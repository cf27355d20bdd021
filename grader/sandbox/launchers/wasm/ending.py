"""What a host tells the engine once a child is over."""

from typing import NamedTuple

KILLED = -9  # the exit code of a child that the engine has ended


class Ending(NamedTuple):
    exit_code: int
    needs: list[str]  # what it missed, and would have had natively
    is_free: bool  # the host can run another child. Otherwise only killing the host stops this one
    failure: str  # of the host itself
