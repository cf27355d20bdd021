"""What the engine asks of a launcher, which starts children or checkers.

This module has only the interfaces, and never touches the operating system.

- `native/` starts processes of this machine, confined by its kernel.
- `wasm/` runs children in WebAssembly, where the kernel can't confine them.
- `browser/` runs children and checkers in a browser's worker.
- `differences` has what the last two share.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

MAX_PRINTED = 2000
WASM = "wasm"  # that launcher's name in GRADE_LAUNCHER, among protections, and as an extra

# In a browser there is one thread, so the other process runs inside `receive`, and can't wait there
# for it to return. Each message goes to the listener at once, which says if it has dealt with it.
# While time passes it is called with b"". If it raises, the other process is ended.
Listener = Callable[[bytes], bool]


class Usage(NamedTuple):
    """What a process has used, at one moment. What a system can't measure keeps its default."""

    cpu_seconds: float
    queued_seconds: float = 0  # spent waiting for a core
    runnable: bool = False  # it is on a core now, or is waiting for one
    exiting: bool = True
    threads: int = 0  # besides the main one
    resident_mb: int = 0
    deleted_bytes: int = 0  # in files that it has deleted and still holds open


class Imports(NamedTuple):
    """The installed libraries that a child is going to import, and what it takes to."""

    libraries: list[str]
    memory_mb: int
    font_lists: list[tuple[str, str]]  # for matplotlib


class Process(Protocol):
    """A running child or checker, which the engine measures and ends."""

    def cpu_seconds(self) -> float: ...

    def usage(self) -> Usage:
        """Measure the process. One that is found stopped is also set going again."""

    def end(self, wait: bool = False) -> int:
        """Kill the process. If told to wait, return its exit code."""


class Transport(Protocol):
    """A stream of bytes to and from a child. Both directions raise EOFError once it has gone."""

    def send(self, data: bytes | memoryview) -> int:
        """Send as much as fits now, and return how much that was."""

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        """Return what has come, or b"" after `seconds`.

        If `writing`, the wait also ends when there is room to send.
        """

    def take_printed(self) -> bytes:
        """Return what was printed since the last call, cut to MAX_PRINTED bytes and one more."""

    def close(self) -> None: ...


class Launcher(Protocol):
    """What starts children. Each speaks `protocol`, from its first message on."""

    root: str  # the folder for their scratch folders

    @property
    def protections(self) -> list[str]:
        """The layers that confine a child, as reports name them."""

    @property
    def platform(self) -> str:
        """A key that changes with the Python and the packages that a child has."""

    def warm_up(self) -> None:
        """Begin, in the background, what the first `start` would have to wait for."""

    def can_preload(self, imports: Imports) -> bool:
        """Return whether `start` can give children that have imported some of these already."""

    def start(self, imports: Imports | None = None) -> tuple[Process, Transport]: ...

    def close(self) -> None: ...


class Line(Protocol):
    """Whole messages between the engine and a checker.

    Its methods raise EOFError once the other side has gone.
    """

    def send(self, message: bytes) -> None: ...

    def receive(
        self, seconds: float | None = None, listener: Listener | None = None
    ) -> bytes | None:
        """Return the next message, or None if none began within `seconds`."""

    def send_transport(self, transport: Transport) -> None:
        """Let the other side talk to a child."""

    def receive_transport(self) -> Transport: ...

    def close(self) -> None: ...


class CheckerProcess(Protocol):
    """A running checker, as the engine holds it."""

    line: Line
    process: Process

    def share_core(self, child: Process) -> None:
        """Keep it on one core with a child, if the system allows. They take turns anyway."""

    def fork(self) -> "CheckerProcess":
        """Start a copy of this checker, which must have said that it can be copied."""

    def close(self) -> None: ...


class CheckerLauncher(Protocol):
    """What starts checkers: the processes in which an author's code runs."""

    @property
    def root(self) -> str:
        """The folder that holds each checker's own folder."""

    @property
    def libraries(self) -> list[str]:
        """The files and folders that every checker may read."""

    def warm_up(self, modules: Sequence[str]) -> None:
        """Begin to import, in the background, what checkers will need."""

    def start(self) -> CheckerProcess: ...

    def close(self) -> None: ...


class Sandbox(NamedTuple):
    """The two launchers with which an exercise is graded. Whoever opens one closes it."""

    children: Launcher
    checkers: CheckerLauncher
    # Lists, in order, what children have so far missed that native Python would have given them.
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
