"""Fork servers that have imported heavy libraries, so that each child need not.

Each is a copy of the clean server, and like it never sees a submission or an input.
"""

import os
import socket
from contextlib import suppress
from threading import Lock

from grader.errors import MachineError
from grader.sandbox.launchers import Imports
from grader.sandbox.launchers.native.forking import ForkClient, ServerGone
from grader.sandbox.launchers.native.processes import ForkServer, LocalProcess, fork_process
from grader.values import wire

# A server can't be kept from starting processes, so it imports nothing but these. The second in
# each pair is what the first imports anyway.
_KNOWN = {
    "numpy": "",
    "pandas": "numpy",
    "scipy": "numpy",
    **dict.fromkeys(("scipy.stats", "scipy.optimize", "scipy.linalg", "scipy.signal"), "scipy"),
    "sklearn": "scipy.stats",
    "statsmodels.api": "pandas",
    "matplotlib.pyplot": "numpy",
    "pandas.plotting._matplotlib": "pandas",
    "seaborn": "pandas",
    "sympy": "",
    "networkx": "",
}
_PLOTTING = {"matplotlib.pyplot", "pandas.plotting._matplotlib", "seaborn"}
_MOST_SERVERS = 4

_Key = tuple[frozenset[str], int]  # the libraries, and the memory limit


class WarmLibraries:
    """Keeps a server for each set of libraries that students' code has asked for."""

    def __init__(self, clean: ForkServer, root: str) -> None:
        self._clean, self._root = clean, root
        self._servers: dict[_Key, tuple[LocalProcess, ForkClient]] = {}
        self._failed: set[_Key] = set()
        self._lock = Lock()

    def can_serve(self, imports: Imports) -> bool:
        """Return whether a server has some of these libraries, and start one if there is room."""
        with self._lock:
            return self._key_for(imports) is not None

    def fork(self, imports: Imports, *sockets: socket.socket) -> LocalProcess | None:
        """Return a child that has some of these libraries, or None if no server can give one."""
        with self._lock:
            if (key := self._key_for(imports)) is None:
                return None
            try:
                return fork_process(self._servers[key][1], *sockets)
            except ServerGone:  # the child's own import will show why, if it is not the machine
                self._failed.add(key)
                self._end(key)
                return None

    def close(self) -> None:
        for key in list(self._servers):
            self._end(key)

    def _key_for(self, imports: Imports) -> _Key | None:
        wanted, memory_mb = _known_among(imports), imports.memory_mb
        key = wanted, memory_mb
        is_new = wanted and key not in self._servers and key not in self._failed
        if is_new and len(self._servers) < _MOST_SERVERS:
            self._start(key, imports)
        fitting = [each for each in self._servers if each[0] <= wanted and each[1] == memory_mb]
        return max(fitting, key=lambda each: len(each[0]), default=None)

    def _start(self, key: _Key, imports: Imports) -> None:
        control, far = socket.socketpair()
        with far:
            self._servers[key] = self._clean.fork(far), ForkClient(control)
        libraries = [name for name in _KNOWN if name in key[0]]
        fonts = imports.font_lists if key[0] & _PLOTTING else []
        home = os.path.join(self._root, os.urandom(8).hex())
        with suppress(ConnectionError):
            control.sendall(wire.pack(wire.flatten([home, key[1], libraries, fonts])))

    def _end(self, key: _Key) -> None:
        process, client = self._servers.pop(key)
        client.close()
        with suppress(MachineError):
            process.end()


def _known_among(imports: Imports) -> frozenset[str]:
    """Return the known libraries that these imports load."""
    found = set()
    for name in _KNOWN:
        is_imported = any(f"{each}.".startswith(f"{name}.") for each in imports.libraries)
        # A child has to make the list of fonts, the first time, so that it can be kept.
        if is_imported and (name not in _PLOTTING or imports.font_lists):
            while name:
                found.add(name)
                name = _KNOWN[name]
    return frozenset(found)
