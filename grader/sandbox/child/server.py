"""The clean interpreter from which children start. It never sees a submission or an input."""

import gc
import os
import site
import socket
import sys
from importlib import import_module

from grader.sandbox import scratch
from grader.sandbox.child.confine.confining import Confinement
from grader.sandbox.child.load.libraries import import_libraries
from grader.sandbox.child.notebook.plots import SCREEN
from grader.sandbox.child.responder import Link, Responder
from grader.sandbox.launchers.native import forking
from grader.sandbox.protocol import Import, PreparePlots
from grader.values import wire

# Most submissions import some of these. Here that costs once, and not once for each check.
_COMMON = "collections dataclasses datetime functools itertools json math random re string typing"


def serve_forks() -> None:
    """Fork a child on request or, given only one socket, another server that imports libraries.

    When the grader is gone, however it went, clear up after it.
    """
    control = socket.socket(fileno=os.dup(0))
    [settings] = wire.unpack(Link(0, 0).read())
    confinement = Confinement(**settings["policy"])
    responder = _prepare(confinement)
    for name in _COMMON.split():
        import_module(name)

    def be_child(messages: int, output: int) -> None:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        responder.run(Link(messages, messages))

    def be_copy(*descriptors: int) -> None:
        if len(descriptors) == 2:
            be_child(*descriptors)
        elif _import_ahead(Link(descriptors[0], descriptors[0]), confinement):
            forking.serve(socket.socket(fileno=descriptors[0]), be_child)

    try:
        forking.serve(control, be_copy)
    finally:
        scratch.remove(settings["root"])
    os._exit(0)  # the grader is waiting, and there is nothing to flush


def serve_once() -> None:
    """Be the child, on a system without fork. The transport is standard input and output."""
    link = Link(os.dup(0), os.dup(1))
    os.dup2(2, 1)
    [settings] = wire.unpack(link.read())
    responder = _prepare(Confinement(**settings["policy"]))
    link.write(wire.pack("started"))
    responder.run(link)


def _import_ahead(link: Link, confinement: Confinement) -> bool:
    """Import the libraries that the grader names, and return whether this can serve children."""
    home, memory_mb, libraries, font_lists = wire.revive(wire.unpack(link.read())[0])
    os.mkdir(home, 0o700)
    confinement.apply_to_server(home, memory_mb)
    if font_lists:
        SCREEN.prepare(PreparePlots(font_lists))
    import_libraries(Import(libraries))
    scratch.remove(home)
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None  # each child has its own
    threading = sys.modules.get("threading")  # a copy would lack any other thread
    return sys.modules.keys() >= {*libraries} and not (threading and threading.active_count() > 1)


def _prepare(confinement: Confinement) -> Responder:
    gc.enable()  # it was off for the imports
    site.setquit()
    site.sethelper()
    site.setcopyright()
    sys.breakpointhook = lambda *_, **__: None  # there is nobody to type into a debugger
    sys.dont_write_bytecode = True
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return Responder(confinement)
