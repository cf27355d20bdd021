"""Children that have loaded a student's code, and are ready for a check."""

import os
import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from grader.errors import MachineError
from grader.sandbox import faults, protocol, scratch
from grader.sandbox.channel import Channel, Watched
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import Imports, Launcher, Usage
from grader.sandbox.loading import PREPARING_SECONDS, ChildLoader, Stopped
from grader.sandbox.student_code import StudentCode

if TYPE_CHECKING:
    from grader.sandbox.data_file_cache import DataFileCache

MAX_THREADS = 256
_POOL_THREADS = 3  # a ThreadPool's own, besides its workers
_KILLED = -9
# After a longer check a new child costs little in comparison, and this one's memory may be in use.
MOST_SECONDS_IN_A_CHECK = 0.1
_MOST_SECONDS_IN_ALL = 10  # well within the system's own limit on a child's time


class Loading(NamedTuple):
    """How the loading of a child went."""

    folder: str
    loaded: protocol.Loaded
    class_names: list[str]
    provided_names: list[str]
    printed: bytes
    fault: Fault | None
    renewals: int = 0

    @property
    def id(self) -> str:
        """A name for this child as it was loaded. A renewed child has another."""
        return f"{self.folder}#{self.renewals}"


class Child(Watched, Protocol):
    """A loaded child, as a session needs it."""

    @property
    def loading(self) -> Loading: ...

    def stop(self) -> None:
        """End it, and wait for its last prints."""


class ChildSupply(Protocol):
    """Where a session gets its child, and gives it back."""

    def take(self) -> Child: ...

    def release(self, child: Child) -> None:
        """Take back a child that the check is done with."""


class RunningChild:
    """A child, as the process that launched it holds it."""

    loading: Loading

    def __init__(
        self,
        launcher: Launcher,
        student_code: StudentCode,
        data_files: "DataFileCache | None",
        imports: Imports | None,
    ) -> None:
        self._launcher, self._student_code, self._data_files = launcher, student_code, data_files
        self.folder = os.path.join(launcher.root, os.urandom(8).hex())
        self.limits_held = True
        self.lifetime, self.memory_mb = 0.0, student_code.memory_mb  # the system's limits on it
        self.has_met_hidden = False
        self.cpu_seconds = 0.0  # when it was last measured
        self._counted_seconds = 0.0
        self._exit_code: int | None = None
        try:
            copy = data_files.lend if data_files else shutil.copyfile
            self._laid_out = student_code.lay_out(self.folder, copy)
            self.process, self.transport = launcher.start(imports)
        except OSError as error:
            scratch.remove(self.folder)
            raise MachineError(f"The sandbox failed on this machine: {error}") from error

    @property
    def is_running(self) -> bool:
        return self._exit_code is None

    def look(self) -> Usage:
        usage = self.process.usage()
        if scratch.overflows(self.folder, scratch.MAX_BYTES + self._laid_out - usage.deleted_bytes):
            raise Fault("crashed", f"Your code wrote over {scratch.MAX_BYTES >> 20} MB of files.")
        if usage.threads > MAX_THREADS + _POOL_THREADS:
            raise Fault("crashed", f"Your code started over {MAX_THREADS} threads.")
        if not self.limits_held and usage.resident_mb > self._student_code.memory_mb:
            raise faults.out_of_memory(self._student_code.memory_mb)
        return usage

    def cause_of_death(self) -> Fault:
        exiting = self.process.usage().exiting
        exit_code = self._end(wait=True)
        if not exiting and exit_code == _KILLED:  # by us, just now
            return Fault("crashed", "Your code closed its link with the grader.")
        if exit_code == _KILLED and "seccomp" in self._launcher.protections:
            raise MachineError("A check's process was killed from outside. Is memory short?")
        return faults.ended(exit_code)

    def seconds_since_last(self) -> float:
        """Return the CPU time that it has taken since this was last asked."""
        if self.is_running:
            self.cpu_seconds = self.process.cpu_seconds()
        before, self._counted_seconds = self._counted_seconds, self.cpu_seconds
        return self.cpu_seconds - before

    def stop(self) -> None:
        self._end(wait=True)

    def close(self) -> None:
        data_files = self._data_files
        lent = data_files.lent_to(self.folder) if data_files else []
        self._end(wait=bool(lent))
        self.transport.close()
        if data_files:
            for path in lent:
                data_files.take_back(path)
        scratch.remove(self.folder)

    def _end(self, wait: bool) -> int:
        if self._exit_code is None:
            self._exit_code, self.cpu_seconds = 0, self.process.cpu_seconds()
            self._exit_code = self.process.end(wait)
        return self._exit_code


class Spare:
    """The place for one used child of a submission.

    The proof makes it as good as new. Even so, one that has met a hidden check never serves a
    visible one.
    """

    def __init__(self) -> None:
        self._child: RunningChild | None = None

    def offer(self, child: RunningChild, seconds: float) -> bool:
        """Keep a child whose last check took so much CPU time, and return whether it was kept."""
        is_quick = seconds <= MOST_SECONDS_IN_A_CHECK and child.cpu_seconds < _MOST_SECONDS_IN_ALL
        if self._child is None and child.is_running and is_quick and _has_one_file(child.folder):
            self._child = child
        return self._child is child

    def take(self, for_hidden: bool, lifetime: float, memory_mb: int) -> RunningChild | None:
        """Return the child if it suits a check that needs these limits. Otherwise end it."""
        child = self._child
        has_limits = child and child.lifetime >= lifetime and child.memory_mb == memory_mb
        if child and has_limits and (for_hidden or not child.has_met_hidden):
            self._child = None
            return child
        self.close()
        return None

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()


def _has_one_file(folder: str) -> bool:
    """Return whether a scratch folder has only the student's file. A check may write there."""
    try:
        return len(os.listdir(folder)) == 1
    except OSError:
        return False


class Children:
    """Gives each check a fresh child, unless one is to be `shared_by` that many checks.

    With a `spare`, a used child is renewed where that is as good. Close the spare afterwards.
    """

    def __init__(
        self,
        launcher: Launcher,
        student_code: StudentCode,
        shared_by: int = 0,
        spare: Spare | None = None,
    ) -> None:
        self._launcher, self.student_code, self._shared_by = launcher, student_code, shared_by
        self.loader = ChildLoader(student_code, launcher)
        self.limits_held = True
        self.spare = spare
        self.is_for_hidden = False  # whether the check that takes a child next is a hidden one
        self.most_cpu_seconds = 0.0  # of any child, for one check or for all that shared it
        self._waiting: RunningChild | None = None
        self._data_files = None
        if student_code.data:
            from grader.sandbox.data_file_cache import DataFileCache

            self._data_files = DataFileCache(launcher)

    @property
    def has_waiting(self) -> bool:
        """Whether the next check will get a child that is running already."""
        return self._waiting is not None

    def give_data(self, data: dict[str, Path]) -> None:
        """Have the next child find these data files, and no others."""
        if data != self.student_code.data:
            self.close()
            self.student_code = replace(self.student_code, data=data)

    def take(self) -> RunningChild:
        child, self._waiting = self._waiting, None
        child = child or self._renewed() or self._start(deferred=self.student_code.is_script)
        child.has_met_hidden |= self.is_for_hidden
        return child

    def for_programs(self) -> ChildSupply:
        """Return a supply of children that have run none of the file, and are never shared."""
        return self if self.student_code.is_script and not self._shared_by else _Unloaded(self)

    def release(self, child: Child, unused: bool = False) -> None:
        """Close a child, or keep it for the next check. An `unused` one is as good as new."""
        assert isinstance(child, RunningChild)
        if self._shared_by and not unused:  # the next check shows only its own prints
            child.transport.take_printed()
            child.loading = child.loading._replace(printed=b"")
        if child.is_running and (unused or self._shared_by) and not self._waiting:
            self._waiting = child
        else:
            self._close(child, self.spare if self._can_renew() else None)

    def close(self) -> None:
        """End the waiting child. The next check gets a new one."""
        child, self._waiting = self._waiting, None
        if child:
            self._close(child)
        if self._data_files:
            self._data_files.clear()

    def start_over(self) -> None:
        """Forget what stopped earlier children from loading."""
        self.close()
        if self.spare:
            self.spare.close()
        self.loader = ChildLoader(self.student_code, self._launcher)

    def _close(self, child: RunningChild, spare: Spare | None = None) -> None:
        seconds = child.seconds_since_last()
        self.most_cpu_seconds = max(self.most_cpu_seconds, seconds)
        if not (spare and spare.offer(child, seconds)):
            child.close()

    def _can_renew(self) -> bool:
        return self.loader.can_renew and self.student_code.is_alone  # data may have been given

    def _renewed(self) -> RunningChild | None:
        """Return the spare child with its code loaded afresh, if it can serve."""
        needs = self.is_for_hidden, self._lifetime(), self.student_code.memory_mb
        if not (self.spare and self._can_renew() and (child := self.spare.take(*needs))):
            return None
        with ExitStack() as unless_renewed:
            unless_renewed.callback(child.close)
            while child.transport.take_printed():
                pass  # what is left of the last check's
            if loaded := self.loader.renew(child):
                child.loading = child.loading._replace(
                    loaded=loaded,
                    printed=child.transport.take_printed(),
                    renewals=child.loading.renewals + 1,
                )
                unless_renewed.pop_all()
                return child
        return None

    def _lifetime(self) -> float:
        """Return the system's own limit on CPU time, for when the grader has stopped watching."""
        code = self.student_code
        return 2 * (PREPARING_SECONDS + code.load_seconds) + code.check_seconds * (
            self._shared_by + 1
        )

    def _start(self, deferred: bool) -> RunningChild:
        """Return a loaded child. One that meets a statement that must be skipped is replaced."""
        while True:
            imports = self.loader.imports()
            child = RunningChild(self._launcher, self.student_code, self._data_files, imports)
            try:
                child.loading = self._load(child, deferred)
                return child
            except Stopped:
                child.close()
            except BaseException:
                child.close()
                raise

    def _load(self, child: RunningChild, deferred: bool) -> Loading:
        self._confine(child)
        loaded, fault = protocol.Loaded([], [], []), None
        try:
            loaded = self.loader.load(child, deferred)
        except Fault as error:
            fault = error
            child.stop()
        compiled = self.loader.compiled
        return Loading(
            folder=child.folder,
            loaded=loaded,
            class_names=compiled.class_names if compiled else [],
            provided_names=compiled.provided_names if compiled else [],
            printed=child.transport.take_printed(),
            fault=fault,
        )

    def _confine(self, child: RunningChild) -> None:
        """Have the child confine itself.

        No student code has run yet, so the reply can be believed, and no fault is the student's.
        """
        student_code, child.lifetime = self.student_code, self._lifetime()
        seconds = PREPARING_SECONDS if student_code.own_modules else student_code.seconds
        channel = Channel(child, seconds, max(seconds, student_code.check_seconds))
        try:
            if student_code.own_modules:
                channel.send(protocol.Import(list(student_code.own_modules)))
                channel.receive()
            channel.send(protocol.Confine(child.folder, child.lifetime, student_code.memory_mb))
            reply = channel.receive()
        except Fault as fault:
            reply = protocol.Broken(fault.verdict)
        if not isinstance(reply, protocol.Ready):
            raise MachineError(
                f"The sandbox failed on this machine: {getattr(reply, 'reason', reply)}"
            )
        child.limits_held = self.limits_held = reply.limits_held


class _Unloaded:
    def __init__(self, children: Children) -> None:
        self._children = children

    def take(self) -> Child:
        return self._children._start(deferred=True)

    def release(self, child: Child) -> None:
        assert isinstance(child, RunningChild)
        self._children._close(child)
