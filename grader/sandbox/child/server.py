"""The clean interpreter from which children start. It never sees a submission or an input."""

import gc
import os
import site
import socket
import struct
import sys
from contextlib import suppress
from importlib import import_module

from grader.sandbox import scratch
from grader.sandbox.child.confine import Confinement
from grader.sandbox.child.responder import Link, Worker
from grader.values.wire import COMMAND

# Most submissions import some of these. Here that costs once, and not once for each check.
_COMMON = "collections dataclasses datetime functools itertools json math random re string typing"


def serve_forks() -> None:
    """Fork a child on request. When the grader is gone, however it went, clear up after it."""
    control = socket.socket(fileno=0)
    settings = Link(0, 0).receive()[0]
    worker = Worker(Confinement(**settings["policy"]))
    _prepare()
    for name in _COMMON.split():
        import_module(name)
    gc.collect()
    gc.freeze()  # a collection in the child would copy every page that it looked at
    children, dying = set[int](), list[int]()
    try:
        control.sendall(COMMAND.pack(0))
        while True:
            command, descriptors, _, _ = socket.recv_fds(control, COMMAND.size, 2)
            if not (pid := COMMAND.unpack(command)[0]):
                children.add(pid := _fork(worker, *descriptors))
                control.sendall(COMMAND.pack(pid))
                while dying:  # only now, so that the last child's exit delays nobody
                    children.remove(pid := dying.pop())
                    _end(pid)
            elif pid < 0:
                dying.append(-pid)
            else:
                children.remove(pid)
                control.sendall(COMMAND.pack(_end(pid)))
    except (ConnectionError, struct.error):
        pass
    finally:
        for pid in children:
            _end(pid)
        scratch.remove(settings["root"])
    os._exit(0)  # the grader is waiting, and there is nothing to flush


def serve_once() -> None:
    """Be the child, on a system without fork. The channel is standard input and output."""
    link = Link(os.dup(0), os.dup(1))
    os.dup2(2, 1)
    worker = Worker(Confinement(**link.receive()[0]["policy"]))
    link.send("started")
    _prepare()
    _empty_input()
    worker.work(link)


def _prepare() -> None:
    gc.enable()  # it was off for the imports
    site.setquit()
    sys.dont_write_bytecode = True


def _empty_input() -> None:
    os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(nothing)


def _fork(worker: Worker, channel: int, output: int) -> int:
    if pid := os.fork():
        os.close(channel)
        os.close(output)
        return pid
    try:
        os.setsid()
        _empty_input()  # which also closes the control socket
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        worker.work(Link(channel, channel))
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(pid, 9)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
