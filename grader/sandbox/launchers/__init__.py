"""What the engine asks of a launcher. Nothing here touches the operating system."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

MAX_PRINTED = 2000
WASM = "wasm"  # that launcher's name in GRADE_LAUNCHER, among protections, and as an extra

# In a browser there is one thread, so the other process runs inside `receive`, and can't wait there
# for it to return. Each message goes to the listener at once, which says if it has dealt with it.
# While time passes it is called with b"". If it raises, the other process is ended.
Listener = Callable[[bytes], bool]


class Usage(NamedTuple):
    """A process at one moment. What a system can't measure keeps its default."""

    cpu_seconds: float
    queued_seconds: float = 0  # spent waiting for a core
    runnable: bool = False  # it is on a core now, or is waiting for one
    exiting: bool = True
    threads: int = 0  # besides the main one
    resident_mb: int = 0
    deleted_bytes: int = 0  # in files that it has deleted and still holds open


class Process(Protocol):
    def cpu_seconds(self) -> float: ...

    def usage(self) -> Usage:
        """A process that is found stopped is also set going again."""

    def end(self, wait: bool = False) -> int:
        """Kill it. If told to wait, return its exit code."""


class Transport(Protocol):
    """Bytes to and from a child. Both directions raise EOFError once it has gone."""

    def send(self, data: bytes | memoryview) -> int:
        """Send as much as fits now, and return how much that was."""

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        """What has come, or b"" after `seconds`. If `writing`, room to send ends the wait too."""

    def take_printed(self) -> bytes:
        """What was printed since this was last asked: MAX_PRINTED bytes and one more, at most."""

    def close(self) -> None: ...


class Launcher(Protocol):
    """Starts children. Each speaks `protocol`, from its first message on."""

    root: str  # the folder for their scratch folders

    @property
    def protections(self) -> list[str]:
        """The layers that confine a child, as reports name them."""

    @property
    def platform(self) -> str:
        """Changes with the Python and the packages that a child has."""

    def warm_up(self) -> None:
        """Begin, in the background, what the first `start` would have to wait for."""

    def start(self) -> tuple[Process, Transport]: ...

    def close(self) -> None: ...


class Line(Protocol):
    """Whole messages between the engine and a checker. Raises EOFError once the other has gone."""

    def send(self, message: bytes) -> None: ...

    def receive(
        self, seconds: float | None = None, listener: Listener | None = None
    ) -> bytes | None:
        """None if no message began within `seconds`."""

    def send_transport(self, transport: Transport) -> None:
        """Let the other side talk to a child."""

    def receive_transport(self) -> Transport: ...

    def close(self) -> None: ...


class CheckerProcess(Protocol):
    line: Line
    process: Process

    def fork(self) -> "CheckerProcess":
        """A copy, from a checker that has said that it can be copied."""

    def close(self) -> None: ...


class CheckerLauncher(Protocol):
    """Starts checkers: the processes in which an author's code runs."""

    @property
    def root(self) -> str:
        """The folder for their own folders."""

    @property
    def libraries(self) -> list[str]:
        """The files and folders that every checker may read."""

    def warm_up(self, modules: Sequence[str]) -> None:
        """Begin to import, in the background, what checkers will need."""

    def start(self) -> CheckerProcess: ...

    def close(self) -> None: ...


class Sandbox(NamedTuple):
    """Where an exercise is graded. Whoever opens one closes it."""

    children: Launcher
    checkers: CheckerLauncher
    # All that children have so far asked for in vain, and would have had natively, in order.
    missing_features: Callable[[], list[str]] = list

    def close(self) -> None:
        self.checkers.close()
        self.children.close()


class CheckerHost(Protocol):
    """What a launcher gives the checker that it has started."""

    line: Line

    def limit_memory(self, memory_mb: int) -> None: ...

    def confine(self, readable: list[str], listable: list[str], writable: list[str]) -> None:
        """Have the system refuse every other file but the libraries, where it can."""

    def can_fork(self) -> bool:
        """Whether copies of this process would be independent of each other."""

    def serve_copies(self, work: Callable[[Line], None]) -> None:
        """Each time that the engine asks, run `work` in a new copy, with a line of its own."""

    def serve_once(self, work: Callable[[Line], None]) -> None:
        """Run `work` in this very process, when the engine has more to say."""
