"""The clean interpreter from which children start. It never sees a submission or an input."""

import gc
import os
import site
import socket
import sys
from importlib import import_module

from grader.sandbox import scratch
from grader.sandbox.child.confine.confining import Confinement
from grader.sandbox.child.responder import Link, Responder
from grader.sandbox.launchers.native import forking
from grader.values import wire

# Most submissions import some of these. Here that costs once, and not once for each check.
_COMMON = "collections dataclasses datetime functools itertools json math random re string typing"


def serve_forks() -> None:
    """Fork a child on request. When the grader is gone, however it went, clear up after it."""
    control = socket.socket(fileno=os.dup(0))
    [settings] = wire.unpack(Link(0, 0).read())
    responder = _prepare(settings["policy"])
    for name in _COMMON.split():
        import_module(name)

    def be_child(messages: int, output: int) -> None:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        responder.run(Link(messages, messages))

    try:
        forking.serve(control, be_child)
    finally:
        scratch.remove(settings["root"])
    os._exit(0)  # the grader is waiting, and there is nothing to flush


def serve_once() -> None:
    """Be the child, on a system without fork. The transport is standard input and output."""
    link = Link(os.dup(0), os.dup(1))
    os.dup2(2, 1)
    [settings] = wire.unpack(link.read())
    responder = _prepare(settings["policy"])
    link.write(wire.pack("started"))
    responder.run(link)


def _prepare(policy: wire.Flat) -> Responder:
    gc.enable()  # it was off for the imports
    site.setquit()
    site.sethelper()
    site.setcopyright()
    sys.breakpointhook = lambda *_, **__: None  # there is nobody to type into a debugger
    sys.dont_write_bytecode = True
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return Responder(Confinement(**policy))
