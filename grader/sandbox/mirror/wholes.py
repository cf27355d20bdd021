"""Arrays, frames, byte arrays and streams, which are sent whole when they change."""

from io import BytesIO, StringIO
from typing import Any

from grader.sandbox.mirror import views
from grader.sandbox.mirror.entries import ENTRY_LOOKS, Entry, Flattener, address_of
from grader.values import value_type, wire
from grader.values.arrays import np
from grader.values.wire import Flat

_STREAMS = StringIO, BytesIO
_BYTES_IN_A_LOOK = 32
_FRAME_LOOKS = 20_000  # to take the smallest frame apart


def is_whole(value: Any) -> bool:
    """Whether a value can change, and is not mirrored part by part."""
    if type(value) in (bytearray, *_STREAMS):
        return True
    registered = value_type(value)
    return bool(registered and registered.can_change)


class WholeEntry(Entry):
    """A value that has changed if its hash has. What it holds keeps no identity."""

    __slots__ = ()

    def has_changed(self) -> bool:
        return bool(self._hash() != self.seen)

    def settle(self) -> None:
        self.seen = self._hash()

    def edit(self, flattener: Flattener) -> tuple[int, int, Flat]:
        return 0, 0, flattener.flatten_whole(self.value)

    def apply(self, start: int, stop: int, new: Any) -> None:
        value = self.value
        if type(new) is not type(value):
            raise TypeError
        if type(value) is bytearray:
            value[:] = new
        elif type(value) in _STREAMS:
            _refill_stream(value, new)
        elif isinstance(value, np.ndarray):
            _refill_array(value, new)
        else:
            type(value).__init__(value, new)  # pandas has no other public way to replace it all
            value.attrs = new.attrs

    def memory_owner(self) -> Any:
        return self.value.base if views.is_plain_array(self.value) else None

    def _hash(self) -> object:
        value, looks = self.value, ENTRY_LOOKS
        layout: object = None
        if type(value) is bytearray:
            content = bytes(value)
        elif type(value) in _STREAMS:
            layout, content = (None, b"") if value.closed else (value.tell(), value.getvalue())
        elif views.is_plain_array(value):
            layout, content = (value.shape, value.dtype), value.tobytes()
        else:
            content = wire.pack(wire.flatten(value, address_of))
            looks += _FRAME_LOOKS + len(content) // 4
        self.looks = looks + len(content) // _BYTES_IN_A_LOOK
        return layout, hash(content)


def _refill_stream(stream: Any, new: Any) -> None:
    if new.closed or stream.closed:
        stream.close()
        return
    if stream.getvalue() != new.getvalue():
        stream.seek(0)
        stream.truncate()
        stream.write(new.getvalue())
    stream.seek(new.tell())


def _refill_array(array: Any, new: Any) -> None:
    """Write into an array's own memory. Only its owner can change its dtype or its size."""
    if array.dtype != new.dtype or array.size != new.size:
        raise wire.NoCopy("holds an array whose dtype or size was changed in place")
    if array.shape != new.shape:
        array.shape = new.shape
    views.writable(array)[...] = new
