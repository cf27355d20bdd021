"""All that grade asks of wasmtime, and so all that a child is given."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, Protocol

import wasmtime
from wasmtime import _ffi, component

STACK_BYTES = 32 << 20  # for machine code. The thread that runs a child needs more than this
_IMAGE_MB = 32  # about what a child starts with, which is not held against it
_FILES = "wasi:filesystem/types@0.2.12"
_LINKING = "[method]descriptor.symlink-at", "[method]descriptor.link-at"


class EndChild(Exception):
    """What one of the host's functions raises to end the child, which can't catch it."""

    def __init__(self, exit_code: int) -> None:
        self.exit_code = exit_code


class Trapped(Exception):
    """The interpreter itself broke down."""


class World(Protocol):
    """The host's side of child.wit."""

    def send(self, frame: bytes) -> None: ...

    def receive(self) -> bytes: ...

    def missing(self, sort: str, name: str) -> None: ...

    def print(self, data: bytes) -> None: ...


def compile_image(source: Path) -> bytearray:
    """Return the image as machine code for this processor."""
    return component.Component.from_file(_engine(), source).serialize()


def assemble(text: str) -> bytearray:
    """Return the binary module for one in WebAssembly's text format."""
    return wasmtime.wat2wasm(text)


class Runtime:
    """A loaded image, which runs one child at a time."""

    _world: World

    def __init__(self, image: str) -> None:
        self._engine = _engine()
        self._component = component.Component.deserialize_file(self._engine, image)
        self._linker = component.Linker(self._engine)
        self._linker.add_wasip2()
        _forbid_links(self._linker)
        self._raised: Exception | None = None  # by one of the quick functions
        with self._linker.root() as root:
            root.add_func("missing", lambda _, sort, name: self._world.missing(sort, name))
            root.add_func("leave", _leave)
            self._callbacks = [  # they must live as long as the linker
                self._add_quick(root, b"send", self._send),
                self._add_quick(root, b"receive", self._receive),
            ]

    def run(
        self, world: World, folder: str, seen_as: str, memory_mb: int, own_modules: list[str]
    ) -> int:
        """Run a new child to its end, and return its exit code. Raises Trapped."""
        self._world, self._raised = world, None
        wasi = wasmtime.WasiConfig()  # which has no environment, no files and no network
        wasi.preopen_dir(folder, seen_as)
        wasi.stdout_custom = wasi.stderr_custom = world.print
        with wasmtime.Store(self._engine) as store:
            store.set_wasi(wasi)
            store.set_limits(memory_size=(memory_mb + _IMAGE_MB) << 20)
            run = self._linker.instantiate(store, self._component).get_func(store, "run")
            assert run
            try:
                run(store, own_modules)
            except EndChild as ended:
                return ended.exit_code
            except wasmtime.ExitTrap as ended:
                return ended.code
            except wasmtime.WasmtimeError as error:
                if isinstance(self._raised, EndChild):
                    return self._raised.exit_code
                raise self._raised or Trapped(str(error)) from None
        return 0

    def _add_quick(
        self, root: component.LinkerInstance, name: bytes, function: Callable[[Any, Any], None]
    ) -> object:
        """Give the child a function by wasmtime's C interface, and return the callback to keep.

        `add_func` looks up a function's types in every call, which would be most of a round trip.
        """

        def call(*given: Any) -> int:
            _data, _store, _type, args, _arg_count, results, _result_count = given
            try:
                function(args, results)
            except Exception as error:
                self._raised = error
                return ctypes.addressof(_ffi.wasmtime_error_new(b"ended").contents)
            return 0

        callback = _ffi.wasmtime_component_func_callback_t(call)
        no_finalizer = ctypes.cast(0, ctypes.CFUNCTYPE(None, ctypes.c_void_p))
        _ffi.wasmtime_component_linker_instance_add_func(
            root.ptr(), ctypes.create_string_buffer(name), len(name), callback, None, no_finalizer
        )
        return callback

    def _send(self, args: Any, _: Any) -> None:
        text = args[0].of.string
        frame = ctypes.string_at(text.data, text.size).decode()
        self._world.send(frame.encode("latin-1", "replace"))

    def _receive(self, _: Any, results: Any) -> None:
        data = self._world.receive().decode("latin-1").encode()
        result = results[0]
        text = result.of.string
        _ffi.wasm_byte_vec_new_uninitialized(ctypes.byref(text), len(data))
        ctypes.memmove(text.data, data, len(data))
        result.kind = _ffi.WASMTIME_COMPONENT_STRING


def _engine() -> wasmtime.Engine:
    """Return an engine without epochs or fuel, which would slow every loop.

    A child that won't stop is ended by killing its host.
    """
    config = wasmtime.Config()
    config.max_wasm_stack = STACK_BYTES
    # It is unused, but must be the larger of the two, and has no public setter.
    _ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * STACK_BYTES)
    return wasmtime.Engine(config)


def _leave(_: object, exit_code: int) -> NoReturn:
    raise EndChild(exit_code)


def _forbid_links(linker: component.Linker) -> None:
    """Make any attempt to create a link end the child.

    A child can't follow a link out of its folder, but a checker that is given its path can.
    """

    def replace(name: str) -> None:
        with linker.root() as root, root.add_instance(_FILES) as files:
            files.add_func(name, lambda store, *_: _leave(store, 1))

    for name in _LINKING:
        linker.allow_shadowing = False
        with suppress(wasmtime.WasmtimeError):
            replace(name)  # this fails if it is defined already, as it has to be
            raise LookupError(f"This version of wasmtime has no {_FILES}.")
        linker.allow_shadowing = True
        replace(name)
