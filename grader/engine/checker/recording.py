"""Loading a suite again, without its top level reaching the same child twice.

With `process: submission` one child meets every checker. The first to load a suite records what the
child said meanwhile. Later ones hear that in place of the child, and so start as a copy would.
"""

from msgspec import Struct

from grader.errors import ExerciseError
from grader.sandbox.launchers import Listener, Transport


class Recording(Struct):
    """All that a child said while a suite was loaded."""

    loading_id: str  # the child's
    heard: bytes = b""


class RecordingTransport:
    """A child's transport that also records what it receives."""

    def __init__(self, real: Transport, recording: Recording) -> None:
        self._real, self._recording = real, recording
        self._heard = bytearray()

    def send(self, data: bytes | memoryview) -> int:
        return self._real.send(data)

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        def overhear(message: bytes) -> bool:
            before = len(self._heard)
            self._heard += message  # ahead of whatever the listener goes on to hear
            is_dealt_with = bool(listener and listener(message))
            if not is_dealt_with:
                del self._heard[before:]
            return is_dealt_with

        data = self._real.receive(seconds, writing, overhear)
        self._heard += data
        return data

    def take_printed(self) -> bytes:
        return self._real.take_printed()

    def close(self) -> None:
        self._recording.heard = bytes(self._heard)
        self._real.close()


class PlaybackTransport:
    """A transport that sends nothing, and receives a recording."""

    def __init__(self, recording: Recording) -> None:
        self._unheard = recording.heard

    def send(self, data: bytes | memoryview) -> int:
        return len(data)

    def receive(
        self, seconds: float, writing: bool = False, listener: Listener | None = None
    ) -> bytes:
        if not self._unheard:
            raise ExerciseError("A test file does something else each time that it is loaded.")
        data, self._unheard = self._unheard, b""
        return data

    def take_printed(self) -> bytes:
        return b""

    def close(self) -> None:
        pass
