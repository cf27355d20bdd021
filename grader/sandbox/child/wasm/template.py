"""The image from which children start in WebAssembly. It never sees a submission or an input.

This module is imported as the image is built, and the interpreter's memory is then saved.
"""

import gc
from importlib import import_module

import wit_world  # type: ignore[import-not-found]  # made from launchers/wasm/child.wit

from grader.sandbox import protocol
from grader.sandbox.child.confine.confining import Confinement, move_into
from grader.sandbox.child.load.libraries import import_libraries
from grader.sandbox.child.responder import Link, Responder
from grader.sandbox.child.wasm import compat
from grader.sandbox.launchers.wasm import missing_features
from grader.sandbox.launchers.wasm.library import Library

# Most submissions import some of these. Here that costs once, and not once for each check.
_COMMON = "collections dataclasses datetime functools itertools json math random re string typing"


class _WasmConfinement(Confinement):
    def __init__(self) -> None:
        pass  # the host has done it all

    def apply(self, folder: str, *_: object, **__: object) -> bool:
        move_into(folder)
        return True


class _WasmLink(Link):
    def __init__(self) -> None:
        pass

    def write(self, frame: bytes) -> None:
        if frame:
            wit_world.send(frame.decode("latin-1"))

    def read(self) -> bytearray:
        return bytearray(wit_world.receive(), "latin-1")


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    """What the image exports to its host. componentize-py finds it by this name."""

    def run(self, own_modules: list[str]) -> None:
        """Be one child, until the host ends it."""
        compat.start()
        import_libraries(protocol.Import(own_modules))
        _responder.run(_WasmLink())


for _name in _COMMON.split():
    import_module(_name)
Library().install()
compat.install(wit_world.leave)
missing_features.watch(wit_world.missing)
_responder = Responder(_WasmConfinement())
gc.collect()
gc.freeze()  # a collection in a child would copy every page that it looked at
