"""Another process, as the engine or a checker holds it."""

from json import loads  # by name, since a test may patch the module

from grader.sandbox.launchers import Listener, Usage
from grader.sandbox.launchers.browser import system

# Python takes two to three times as long in WebAssembly, so its clock is made to run that slowly.
SLOWDOWN = 3


class BrowserProcess:
    """A process that processes.js keeps. It is both a Process and the Transport to it."""

    def __init__(self, number: int) -> None:
        self.number = number

    def fork(self) -> "BrowserProcess":
        return BrowserProcess(int(system.call("fork", self.number)))

    def cpu_seconds(self) -> float:
        return self.usage().cpu_seconds

    def usage(self) -> Usage:
        seconds, megabytes, has_ended = loads(system.call("usage", self.number))
        return Usage(seconds / SLOWDOWN, runnable=True, exiting=has_ended, resident_mb=megabytes)

    def end(self, wait: bool = False) -> int:
        return int(system.call("end", self.number))

    def send(self, data: bytes | memoryview) -> int:
        system.call("post", self.number, data)
        return len(data)

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        """Run the process until it has nothing more to read."""
        unheard: list[bytes] = []
        raised: list[BaseException] = []

        def hear(message: bytes) -> None:
            try:
                if not (listener and listener(message)):
                    unheard.append(message)
            except BaseException as error:  # it can't pass through the other process's frames
                raised.append(error)
                self.end()

        system.listeners.append(hear)
        has_ended = system.call("run", self.number)
        system.listeners.pop()
        if raised:
            raise raised[0]
        if has_ended and not unheard:
            raise EOFError
        return b"".join(unheard)

    def take_printed(self) -> bytes:
        return system.call("printed", self.number)

    def close(self) -> None:
        pass
