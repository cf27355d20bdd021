"""The template from which children start in a browser. It never sees a submission or an input."""

import site
import sys
import time
from collections.abc import Callable
from functools import partial

from grader.sandbox.child.confine.confining import Confinement, move_into
from grader.sandbox.child.responder import Link, Responder
from grader.sandbox.child.wrapping import wrap
from grader.sandbox.launchers import differences
from grader.sandbox.launchers.browser import compat, missing_features, system
from grader.values import wire

_COMPILED = "msgspec", "hypothesis"  # loading machine code would change more than a child's memory
_NAP_SECONDS = 0.001


def prepare_template() -> None:
    """Make this interpreter ready to be copied for children."""
    site.setquit()
    sys.breakpointhook = lambda *_, **__: None
    sys.meta_path.insert(0, _WithoutCompiled())
    missing_features.install()
    compat.install()
    wrap(time, "sleep", _sleep_in_naps)
    system.run_next(partial(Responder(_BrowserConfinement()).run, _BrowserLink()))


class _BrowserConfinement(Confinement):
    def __init__(self) -> None:
        pass  # there is no kernel to ask

    def apply(self, folder: str, cpu_seconds: float, memory_mb: int) -> bool:
        """Limit memory and enter the folder. Return False, so that the engine watches memory too.

        It has to, because memory that an earlier child took is not given back.
        """
        system.call("limit", memory_mb)
        move_into(folder)
        return False


class _BrowserLink(Link):
    def __init__(self) -> None:
        pass

    def write(self, frame: bytes) -> None:
        if frame:
            system.call("say", data=frame)

    def read(self) -> bytearray:
        return bytearray(system.read()[wire.HEADER.size :])


class _WithoutCompiled:
    """A finder that refuses the compiled packages, and notes them as missing features."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _COMPILED:
            missing_features.note(f"{differences.module_feature(name)} for your own code")
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _sleep_in_naps(sleep: Callable[[float], None], seconds: float) -> None:
    """Sleep in short pieces, since time limits are checked only between Python's instructions."""
    end = time.monotonic() + seconds
    sleep(min(seconds, _NAP_SECONDS))
    while time.monotonic() < end:
        sleep(_NAP_SECONDS)
