"""Having a new child load a student's code, and finding the top-level statements that stop it."""

import math
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

from grader.errors import ExerciseError, MachineError
from grader.pysource import imported_modules, parse
from grader.sandbox import faults, protocol
from grader.sandbox.channel import Channel, Watched, backstop
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import Imports, Launcher
from grader.sandbox.readable import cannot_read
from grader.sandbox.student_code import StudentCode
from grader.values import wire

R = TypeVar("R")

PREPARING_SECONDS = 30  # to compile, and again to import libraries. Neither is the student's time
MAX_LEFT_OUT = 30
_PATIENCE = 3  # once this many statements are skipped, each further one gets a tenth of the time
_PATIENCE_WITH_CELLS = 10  # in a notebook, where right statements take seconds too
LIBRARIES = -1  # in place of a statement's number: the import of libraries before the first
_PLOT_SETTINGS = "matplotlibrc"  # read from the working folder, when matplotlib is imported

Cause = Literal["loops", "sleeps", "asks", "memory", "crashed"]


class SkippedStatement(NamedTuple):
    """A top-level statement that the file can't get past."""

    number: int
    file: str
    line: int
    cause: Cause
    maybe_machine_fault: bool = False


class Stopped(Exception):
    """Another child is to take this one's place, as when a statement must be skipped."""


class ChildLoader:
    """Loads one submission into each of its children.

    The first child compiles the code and surveys it: it runs the top level a statement at a time,
    to find those that hang or crash. Later children skip them.
    """

    def __init__(self, student_code: StudentCode, launcher: Launcher) -> None:
        self._student_code, self._launcher = student_code, launcher
        self.compiled: protocol.Compiled | None = None
        self.skipped_statements: list[SkippedStatement] = []
        self.is_surveyed = False
        self._furthest = 0  # how many steps the last survey got past

    def skip(self, skipped_statements: list[SkippedStatement]) -> None:
        """Skip the statements that an earlier survey found, and make no new survey."""
        self.skipped_statements, self.is_surveyed = list(skipped_statements), True

    def load(self, child: Watched, deferred: bool) -> protocol.Loaded:
        """Have the child load the code, or with `deferred` only receive it.

        Raises Stopped if one statement is to blame, and a Fault if the whole file is.
        """
        student_code = self._student_code
        if self.compiled is None:
            before = self.imports()
            self.compiled = self._compile(child)
            if self.imports() not in (None, before):
                raise Stopped  # another child comes with its libraries
        left_out = [skipped.number for skipped in self.skipped_statements]
        if self.compiled.libraries and LIBRARIES not in left_out:
            self._import(child, self.compiled.libraries)
        request = protocol.Load(
            module=student_code.module,
            code=self.compiled.code,
            helpers=student_code.helpers,
            is_notebook=student_code.is_notebook,
            cell_starts=list(student_code.cell_starts),
            cell_seed=student_code.cell_seed,
            left_out=left_out,
            survey=not self.is_surveyed,
            deferred=deferred,
            seconds=student_code.seconds,
            check_seconds=student_code.check_seconds,
        )
        if self.is_surveyed or deferred:
            # With room to spare, so that what only just loaded does so again.
            return self._ask(child, request, protocol.Loaded, 2 * student_code.load_seconds)
        loaded = self._survey(child, request)
        self.is_surveyed = True
        return loaded

    def imports(self) -> Imports | None:
        """Return the libraries that the next child will import, if the launcher has them ready."""
        code, compiled = self._student_code, self.compiled
        # To compile, a child runs provided.py.
        libraries = compiled.libraries if compiled else _imported_at_top(code.provided)
        is_left_out = any(each.number == LIBRARIES for each in self.skipped_statements)
        if not libraries or is_left_out or code.may_hide_a_library or code.own_modules:
            return None
        if _PLOT_SETTINGS in (*code.files, *code.data):
            return None
        imports = Imports(libraries, code.memory_mb, self._font_lists(libraries))
        return imports if self._launcher.can_preload(imports) else None

    def _font_lists(self, libraries: list[str]) -> list[tuple[str, str]]:
        from grader.sandbox.fonts import FontCache

        return FontCache(self._launcher).recall() if "matplotlib.pyplot" in libraries else []

    @property
    def can_renew(self) -> bool:
        """Whether a child that has served one check can be made as good as new."""
        return self.compiled is not None and self.compiled.is_self_contained

    def renew(self, child: Watched) -> protocol.Loaded | None:
        """Have a used child load the code afresh. Return None if it can't."""
        seconds = 2 * self._student_code.load_seconds
        with suppress(Fault):
            return self._ask(child, protocol.Renew(), protocol.Loaded, seconds)
        return None

    def _compile(self, child: Watched) -> protocol.Compiled:
        student_code = self._student_code
        request = protocol.Compile(
            filename=student_code.filename,
            sources=wire.flatten(student_code.sources),
            provided=wire.flatten(student_code.provided),
            forbid=list(student_code.forbid),
            entry_points=list(student_code.entry_points),
            given_files=list(student_code.given_files),
            graded=list(student_code.functions),
            is_alone=student_code.is_alone,
            is_notebook=student_code.is_notebook,
        )
        compiled = self._ask(child, request, protocol.Compiled, PREPARING_SECONDS)
        while child.transport.take_printed():
            pass  # provided.py prints it again as it is loaded
        if error := compiled.provided_error:
            raise ExerciseError(f"exercises/{student_code.module}/provided.py raised {error}")
        return compiled

    def _prepare_plots(self, child: Watched) -> None:
        from grader.sandbox.fonts import FontCache

        student_code, fonts = self._student_code, FontCache(self._launcher)
        request = protocol.PreparePlots(fonts.recall())
        made = self._ask(child, request, protocol.PlotsReady, PREPARING_SECONDS).font_lists
        # A helper could pose as a module that matplotlib imports, and provided.py has run.
        is_untouched = (
            len(student_code.files) == 1
            and student_code.module.encode() not in student_code.provided
        )
        if made and is_untouched:
            fonts.keep(made)

    def _import(self, child: Watched, libraries: list[str]) -> None:
        try:
            if "matplotlib.pyplot" in libraries:
                self._prepare_plots(child)
            request = protocol.Import(libraries)
            imported = self._ask(child, request, protocol.Imported, PREPARING_SECONDS)
        except Fault as fault:
            if self.is_surveyed:
                raise
            # The library may be one that the graded code never gets to.
            self.skipped_statements.append(
                SkippedStatement(LIBRARIES, "", 0, "crashed", fault.maybe_machine_fault)
            )
            raise Stopped from None
        if imported.unreadable:  # no student code has run yet, so this can be believed
            raise MachineError(cannot_read(imported.unreadable))

    def _survey(self, child: Watched, request: protocol.Load) -> protocol.Loaded:
        patience = _PATIENCE_WITH_CELLS if self._student_code.cell_seconds else _PATIENCE
        hurry_after = self._furthest if len(self.skipped_statements) >= patience else math.inf
        survey = _Survey(child, self._student_code, hurry_after)
        try:
            return survey.follow(request)
        except Fault as fault:
            skipped = survey.skipped_statement(fault)
            if skipped is None or len(self.skipped_statements) >= MAX_LEFT_OUT:
                raise
            self.skipped_statements.append(skipped)
            self._furthest = survey.steps - 1
            raise Stopped from None

    def _ask(self, child: Watched, request: protocol.Request, kind: type[R], seconds: float) -> R:
        channel = Channel(child, seconds, seconds)
        channel.send(request)
        reply = channel.receive()
        if isinstance(reply, kind):
            return reply
        raise unexpected(reply, self._student_code)


@lru_cache(maxsize=8)
def _imported_at_top(provided: bytes) -> list[str]:
    """Return the modules from outside the standard library that provided.py always imports."""
    names = imported_modules(parse(provided).body)
    return [name for name in names if name.partition(".")[0] not in sys.stdlib_module_names]


class _Survey:
    """Follows a first load, and holds each statement, and all of them together, to a limit."""

    def __init__(self, child: Watched, student_code: StudentCode, hurry_after: float) -> None:
        self._student_code, self._hurry_after = student_code, hurry_after
        self.steps = 0
        self._channel = Channel(child, student_code.statement_seconds, student_code.load_seconds)
        self._current: protocol.Reached | None = None
        self._slowest: tuple[float, protocol.Reached | None] = 0, None
        self._sleeps: dict[protocol.Reached | None, float] = {}  # the seconds that each asked for
        self._asks = False

    def follow(self, request: protocol.Load) -> protocol.Loaded:
        self._channel.send(request)
        reply = self._channel.receive(self._note_progress)
        if isinstance(reply, protocol.Loaded):
            return reply
        raise unexpected(reply, self._student_code)

    def _note_progress(self, message: protocol.Reply) -> bool:
        match message:
            case protocol.Reached():
                self._end_statement()
                self._start_statement(message)
            case protocol.Sleeps(seconds):
                self._add_sleep(seconds)
            case protocol.AsksForInput():
                self._asks = True
                raise Fault("timeout", "Your code keeps asking for input.")
            case _:
                return False
        return True

    def skipped_statement(self, fault: Fault) -> SkippedStatement | None:
        """Return the statement that is to blame for a fault, if one is."""
        current = self._current
        if current is None or current.file not in self._student_code.files:
            return None
        if fault.verdict not in faults.ENDS_THE_PROCESS:
            return None
        if fault.verdict != "timeout":
            return SkippedStatement(*current, fault.verdict, fault.maybe_machine_fault)
        if self._asks:
            return SkippedStatement(*current, "asks")
        if self._sleeps.get(current, 0) > backstop(self._student_code.statement_seconds):
            return SkippedStatement(*current, "sleeps")
        self._end_statement()
        slowest = self._slowest[1] or current
        cause: Cause = "sleeps" if fault.maybe_machine_fault else "loops"
        maybe_machine_fault = fault.maybe_machine_fault and slowest not in self._sleeps
        return SkippedStatement(*slowest, cause, maybe_machine_fault)

    def _start_statement(self, statement: protocol.Reached) -> None:
        self._current, seconds = statement, self._student_code.statement_seconds
        self.steps += 1
        self._channel.start_call(seconds / 10 if self.steps > self._hurry_after else seconds)

    def _end_statement(self) -> None:
        if (share := self._channel.share_of_call_used) > self._slowest[0]:
            self._slowest = share, self._current

    def _add_sleep(self, seconds: float) -> None:
        """Count a sleep that has been announced. One that is too long is not waited out."""
        total = self._sleeps[self._current] = self._sleeps.get(self._current, 0) + seconds
        if total > (most := backstop(self._student_code.statement_seconds)):
            raise Fault("timeout", f"Your code sleeps for over {most:g} s.")


def unexpected(reply: protocol.Reply, student_code: StudentCode) -> Fault:
    """Return the fault that a reply shows, when it is not the one that was asked for."""
    if isinstance(reply, protocol.OutOfMemory):
        return faults.out_of_memory(student_code.memory_mb)
    if isinstance(reply, protocol.Unsendable):
        return Fault("failed", f"The result {reply.reason[:100]}.")
    return faults.garbled()
