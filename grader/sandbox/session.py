"""One check's conversation with one child."""

import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from grader.errors import GradeError, GraderError, MachineError, NotRun
from grader.sandbox import faults, protocol
from grader.sandbox.calls import Call, CallTrace, Transcript
from grader.sandbox.channel import Channel
from grader.sandbox.children import Child, ChildSupply, Loading
from grader.sandbox.faults import CannotCross, Fault, NotPlainData, UndefinedFunction, UndefinedName
from grader.sandbox.launchers import MAX_PRINTED
from grader.sandbox.loading import PREPARING_SECONDS, unexpected
from grader.sandbox.objects import room_for_nesting
from grader.sandbox.objects.proxy import FunctionProxy, target_of
from grader.sandbox.objects.table import ObjectTable
from grader.sandbox.student_code import StudentCode
from grader.values import LIBRARIES, value_type
from grader.values.wire import (
    SCALARS,
    Flat,
    Garbled,
    WireError,
    as_call,
    is_unsupported,
    libraries_in,
)

if TYPE_CHECKING:
    from grader.sandbox.operations import Operation

T = TypeVar("T")

LOADING = "<loading>"
MAX_NESTING = 2000  # calls within calls, which is more than Python's own limit allows by default
RELOADING_CHECKS = 30  # all of a check's reloads may take as long as this many checks
_SMALL_ARRAY = 1 << 17  # cells. A larger result is not recorded
_NOTHING = nullcontext()
_CALLS_OF_THE_CHECK = protocol.CallBack, protocol.UseObject
# After any other reply the child is in an unknown state, and is stopped.
_ORDERLY = protocol.Result, protocol.NoSuchFunction, protocol.Unsendable, protocol.Examined


class Session:
    """Sends a check's operations to a child, and turns the replies into values or faults.

    It takes its child at the first request, and after `restart` another. Without `proxies`, results
    must be plain data. With `echo`, the child's prints are repeated here, and paths in its folder
    can be opened. A call of an `abandoned` function is not made. If it `mirrors`, what has crossed
    keeps its identity and its type, and stays alike on both sides. So do the counters and logs in
    provided.py that the `check_files` read.
    """

    _imports_libraries = True  # in the child, before that is given one of their values
    _watches_arguments = True  # for `changed_argument`

    def __init__(
        self,
        supply: ChildSupply | None,
        student_code: StudentCode,
        *,
        own_folders: Iterable[Path] = (),
        proxies: bool = False,
        mirrors: bool = False,
        check_files: tuple[str, ...] = (),
        echo: bool = False,
        abandoned: Collection[str] = (),
    ) -> None:
        self.student_code, self._gives_proxies, self._echo = student_code, proxies, echo
        if mirrors:
            from grader.sandbox.objects.mirrored import MirroredTable

            self._objects: ObjectTable = MirroredTable(
                self.request, own_folders, proxies, student_code, check_files
            )
        else:
            self._objects = ObjectTable(self.request, student_code.classes, own_folders, proxies)
        self.module = FunctionProxy(self.request, "")
        self._lock = RLock()
        self._child: Child | None = None
        self._depth = self.requests = 0
        self._broken: GradeError | None = None  # kept, since a test may catch the exception
        self._supply, self._abandoned = supply, abandoned
        self.restart()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give the child back to its supply."""
        child, self._child = self._child, None
        if child and self._supply:
            self._supply.release(child)

    def restart(self) -> None:
        """Give the child back, and forget all that was recorded of it."""
        self.close()
        self._objects.reset()
        self._channel: Channel | None = None
        self._printed = b""
        self._provide: dict[str, Any] | None = None
        self.fault: Fault | None = None
        self.refused = False  # the check itself asked for something that can't cross
        self.running = LOADING  # what a timeout would be put down to
        self.called: set[str] = set()
        self.calls: deque[Call] = deque(maxlen=6)  # the last steps, for a failure to show
        self.results: deque[Flat] = deque(maxlen=50)
        self.last_result: Call | None = None  # the last operation that gave one
        self.changed_argument = False
        self.libraries_sent: set[str] = set()  # those whose values the child has been given
        self._trace: CallTrace | None = None  # of the outermost call
        self._transcript: Transcript | None = None  # of the operation that is under way

    @property
    def loading(self) -> Loading:
        """How the child loaded, and where. Asking takes the child, but sends it no request."""
        if self._child is None:
            assert self._supply, "there is no submission"
            self._child = self._supply.take()
            self._printed = self._child.loading.printed
        return self._child.loading

    @property
    def folder(self) -> str | None:
        """The child's scratch folder, if it has been taken."""
        return self._child.loading.folder if self._child else None

    @property
    def loading_id(self) -> str | None:
        """The name of the child as it was loaded, if it has been taken."""
        return self._child.loading.id if self._child else None

    @property
    def seconds_off_the_clock(self) -> float:
        """The time that the child has taken to import libraries, and to load the file again."""
        return self._channel.seconds_off_the_clock if self._channel else 0

    @property
    def refusal(self) -> str | None:
        """Why something could not cross, whoever asked for it."""
        return self._objects.refusal

    @property
    def tallies(self) -> list[str]:
        """The paths of the counters and logs in provided.py that are alike on both sides."""
        return self._objects.tallies

    def raise_if_ended(self) -> None:
        """Raise what ended the check, which is over even if it caught that and carried on."""
        if cause := self._broken or self.fault:
            raise cause

    def raise_if_broken(self) -> None:
        """Raise the error, if the grader or the machine has failed during this session."""
        if self._broken:
            raise self._broken

    def take_printed(self) -> str:
        """Return what the child has printed since this was last asked."""
        printed, self._printed = self._printed, b""
        if self._channel and self._child:
            printed += self._child.transport.take_printed()
        return printed_text(printed)

    def reload(self, provide: dict[str, Any]) -> None:
        """Before the next request, load the file afresh with these provided names replaced."""
        self._provide = provide

    def look_up(self, name: str) -> Any:
        """Return a name in the student's module, or raise UndefinedName.

        A function that the exercise names is not looked for until it is called.
        """
        if name in self.student_code.functions and name not in self.student_code.classes:
            return FunctionProxy(self.request, name)
        try:
            return self.request("__getattr__", self.module, name)
        except AttributeError:
            raise UndefinedName(name) from None

    def read_variable(self, name: str) -> Any:
        """Return a variable of the student's module, held to the same rules as a result."""
        try:
            value = self.request("__getattr__", self.module, name)
        except AttributeError:
            raise UndefinedName(name) from None
        if value is ...:
            self.fault = faults.unanswered(name)
        elif not self._gives_proxies and (found := self._objects.last_object):
            self.fault = NotPlainData("failed", f"`{name}` holds {found}, which is not plain data.")
        self.raise_if_ended()
        return value

    def start(self) -> None:
        """Begin the conversation, unless it has begun."""
        if self._channel is None:
            self._guarded(self._start)

    def catch_up(self) -> None:
        """Learn what the file's top level has put into any log in provided.py that is mirrored."""
        if self.tallies and not self.requests:
            self.request("__getattr__", self.module, "__name__")

    def refuse(self, reason: str) -> NoReturn:
        """End the check, which asked for what the boundary can't do. That is the author's error."""
        self._objects.refusal, self.refused = reason, True
        raise CannotCross(reason)

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        """Apply a special method, such as `__call__`, to `args[0]` in the child.

        It returns or raises as it did there. A proxy, which holds only this method, may also ask
        for "refuse".
        """
        if operation == "refuse":
            self.refuse(*args)
        with self._lock:
            self.requests += 1
            self._prepare()
            request = self._encode(operation, args, kwargs)
            call = Call(_label(operation, args), request, operation == "__getattr__")
            if operation == "__call__":
                self.calls.append(call)
            raised, value = self._guarded(self._call, call, [*args, *kwargs.values()])
        if raised:
            raise value
        if operation == "__getattr__" and (target := target_of(value)) and not target.named:
            owner = target_of(args[0])
            target.label = f"{owner.label}.{args[1]}".lstrip(".") if owner else args[1]
        return value

    def perform(self, operation: "Operation[T]", transcript: Transcript | None = None) -> T:
        """Have the child do a feature's operation, and return or raise as its handler did.

        What the child says meanwhile is added to the `transcript`, even if a Fault ends it.
        """
        args = operation.arguments()
        with self._lock:
            self.requests += 1
            self._prepare()  # which may repeat earlier operations, whose talk is not this one's
            request = self._encode(operation.tag, args, {}, operation.is_mirrored)
            call = Call(operation.label, request, operation.is_chore, transcript)
            if operation.is_step:
                self.calls.append(call)
            outer, self._transcript = self._transcript, transcript or self._transcript
            try:
                raised, value = self._guarded(self._call, call, [*args], operation.is_mirrored)
            finally:
                self._transcript = outer
        if raised:
            raise value
        return self._guarded(operation.read, value)

    def examine(self, error: int) -> protocol.Examined:
        """Ask what the line held that raised the exception of this number. It is never a fault."""
        with self._lock, suppress(Fault, Garbled, WireError):
            reply = self._exchange(protocol.Examine(error)) if self._channel else None
            if isinstance(reply, protocol.Examined):
                return reply
        return protocol.Examined([], "")

    def _prepare(self) -> None:
        """Begin the conversation if it has not begun, and do the reload that is due."""
        self.start()
        self.raise_if_ended()
        if self._provide is not None:
            self._guarded(self._reload)

    def _reload(self) -> None:
        """Load the file afresh, off the student's clock, so that no verdict rests on its speed."""
        from grader.sandbox.operations.modules import Reload

        channel, code = self._channel, self.student_code
        assert channel and self._provide is not None
        most = RELOADING_CHECKS * code.load_seconds
        if channel.seconds_off_the_clock > most:
            raise NotRun(
                "This was not graded, because a check loads the file again for each example, and "
                f"that took over {most:g} s in all. Take the slow lines out of its top level."
            )
        arguments, self._provide = Reload(self._provide).arguments(), None
        call = Call("", self._encode(Reload.tag, arguments, {}), is_chore=True)
        with channel.off_the_clock(2 * code.load_seconds):
            raised, error = self._call(call, [*arguments])
        if raised:
            raise Fault("error", f"Your file did not load again: {type(error).__name__}.")

    def _encode(
        self, operation: str, args: Any, kwargs: dict[str, Any], is_mirrored: bool = True
    ) -> protocol.Operate:
        try:
            flats, update = self._objects.write([*args, *kwargs.values()], is_mirrored)
        except WireError as error:
            self.refuse(f"A value for the student's code {error}.")
        return protocol.Operate(operation, *as_call(flats, kwargs), update)

    def _guarded(self, action: Callable[..., T], *args: Any) -> T:
        """Run a part of an exchange, and decide whose fault it is if that fails.

        Only the reading of a reply can be garbled. Any other error of ours is the grader's own.
        """
        self.raise_if_ended()
        try:
            return action(*args)
        except Fault as fault:
            self.fault = fault
        except Garbled:
            self.fault = faults.garbled()
        except WireError as error:
            if is_unsupported(error):
                self._broken = faults.unsupported()
            else:
                self.fault = Fault("failed", f"The result {error}.")
        except RecursionError:
            self.fault = Fault("failed", "What your code gave the check is nested too deeply.")
        except MemoryError:
            self.fault = faults.out_of_memory(self.student_code.memory_mb)
        except CannotCross:
            raise
        except GradeError as error:
            self._broken = error
        except OSError as error:
            self._broken = MachineError(f"The sandbox failed on this machine: {error}")
        except Exception as error:
            self._broken = GraderError(f"grade itself failed: {error!r}")
            raise self._broken from error
        raise self._broken or self.fault  # type: ignore[misc]

    def _start(self) -> None:
        self._note_running(LOADING)
        loading, student_code = self.loading, self.student_code
        if loading.fault:
            raise loading.fault
        assert self._child
        if self._echo:
            self._objects.open_paths_in(loading.folder)
        self._channel = Channel(self._child, student_code.seconds, student_code.check_seconds)
        self._begin(self._channel)

    def _begin(self, channel: Channel) -> None:
        channel.send(self._beginning())

    def _beginning(self) -> protocol.Begin:
        code, kept = self.student_code, self._objects.kept_objects
        return self._objects.begin(
            protocol.Begin([*code.classes], self._echo, kept, code.is_traced)
        )

    def _note_running(self, label: str) -> None:
        """Record that this is called next, and raise a Fault if it has been abandoned."""
        self.running = label
        self.called.add(label)
        if label in self._abandoned:
            raise faults.abandoned()

    def _import_for(self, request: protocol.Operate) -> None:
        """Have the child import the libraries whose values a request holds.

        The student's file need not import pandas to be given a frame, nor pay for the import.
        """
        if "numpy" not in sys.modules or len(self.libraries_sent) == len(LIBRARIES):
            return
        flats = request.args, request.kwargs, request.update
        if needed := set().union(*map(libraries_in, flats)) - self.libraries_sent:
            assert self._channel and self._child
            self.libraries_sent |= needed
            importing, reply = protocol.Import(sorted(needed)), None
            try:
                reply = self._channel.ask_off_the_clock(importing, PREPARING_SECONDS)
            finally:
                if not isinstance(reply, protocol.Imported):
                    self._child.stop()
            if not isinstance(reply, protocol.Imported):
                raise unexpected(reply, self.student_code)

    def _call(self, call: Call, given: list[Any], is_mirrored: bool = True) -> tuple[bool, Any]:
        """Make a call. Return whether it raised, and its value."""
        objects = self._objects
        call.before = objects.moment()
        if self._imports_libraries:
            self._import_for(call.request)
        if not call.is_chore:
            self._note_running(call.label.rpartition(".")[2])
        if self.student_code.is_traced and not self._depth:
            call.trace = self._trace = CallTrace()
        reply = self._result_in(self._exchange(call.request), call)
        objects.last_object = None
        [value] = objects.read([reply.value], reply.update, is_mirrored)
        call.result, call.after, self.last_result = reply, objects.moment(), call
        if not _is_large_array(value):
            self.results.append([reply.value, reply.update])
        if reply.raised and not isinstance(value, BaseException):
            raise Garbled
        if not (reply.raised or self._gives_proxies or call.request.operation == "__getattr__"):
            if value is ...:
                raise faults.unanswered()
            if found := objects.last_object:
                raise NotPlainData("failed", f"The result holds {found}, which is not plain data.")
        if self._watches_arguments and not self.changed_argument:
            self.changed_argument = call.changed_argument()
        self._echo_printed(reply.printed)
        return reply.raised, value if reply.same_as < 0 else _argument_or(value, call, given)

    def _result_in(self, reply: protocol.Reply, call: Call) -> protocol.Result:
        """Return a reply if it is a result, and otherwise raise the fault that it tells of."""
        if isinstance(reply, protocol.Result):
            return reply
        if isinstance(reply, protocol.NoSuchFunction):
            raise UndefinedFunction("error", f"Your file doesn't define {call.label}.")
        if isinstance(reply, protocol.Unsendable) and reply.is_unsupported:
            raise faults.unsupported()
        if isinstance(reply, protocol.Unsendable):
            raise faults.CannotSend("failed", unexpected(reply, self.student_code).message)
        raise unexpected(reply, self.student_code)

    def _echo_printed(self, printed: list[str]) -> None:
        if printed and self._echo:
            for stream, text in zip((sys.stdout, sys.stderr), printed, strict=False):
                stream.write(text.encode(errors="backslashreplace").decode())

    def _exchange(self, request: protocol.Operate | protocol.Examine) -> protocol.Reply:
        """Send a request, and answer the child's own until it replies."""
        channel, child = self._channel, self._child
        assert channel and child
        self._depth += 1
        try:
            if self._depth > MAX_NESTING:
                raise NotRun(
                    "This was not graded, because the code and a check call each other more than "
                    f"{MAX_NESTING:,} deep."
                )
            if self._depth == 1:
                channel.start_call()
            self._send(request)
            with room_for_nesting() if self._depth > 1 else _NOTHING:
                reply = channel.receive(self._attend)
        except BaseException:
            child.stop()  # it is in the middle of something, and no later check can use it
            raise
        finally:
            self._depth -= 1
        if not isinstance(reply, _ORDERLY):
            child.stop()
        return reply

    def _send(self, message: protocol.Operate | protocol.Examine | protocol.Answer) -> None:
        assert self._channel
        self._channel.excuse(self._objects.seconds_to_excuse())
        self._channel.send(message)

    def _attend(self, message: protocol.Reply) -> bool:
        """Deal with what the child says in the middle of a request. Return False for a reply."""
        if isinstance(message, _CALLS_OF_THE_CHECK):
            self._send(self._objects.answer(message))
        elif self._trace and isinstance(message, protocol.Tracing):
            self._trace.add(message)
        elif isinstance(message, protocol.Printed):
            self._echo_printed(message.printed)
        elif isinstance(message, protocol.Talk):
            if self._transcript:  # there is none where an operation is only repeated in a new child
                self._transcript.add(message)
        else:
            return False
        return True


def printed_text(printed: bytes) -> str:
    """Return a child's prints as text, cut to the length that a report may hold."""
    text = printed[:MAX_PRINTED].decode(errors="replace")
    return f"{text}\n… (the rest was cut)" if len(printed) > MAX_PRINTED else text


def _label(operation: str, args: tuple[Any, ...]) -> str:
    """Return the name that an outcome gives to an operator's use: for a call, the function's."""
    target = target_of(args[0]) if args else None
    if target and (operation == "__call__" or isinstance(target.ref, str)):
        return target.label
    return operation


def _is_large_array(value: Any) -> bool:
    registered = type(value) not in SCALARS and value_type(value)
    return bool(registered and registered.can_change and value.size > _SMALL_ARRAY)


def _argument_or(value: Any, call: Call, given: list[Any]) -> Any:
    """Return the argument that a child says it has returned, if that is the same as the value.

    The mirror keeps only what can change, so this is how a tuple or a text keeps its identity.
    """
    assert call.result
    place = call.result.same_as
    if place >= len(given):
        raise Garbled
    flats = [*call.request.args[1:], *call.request.kwargs[2::2]]
    return given[place] if call.before and flats[place] == call.result.value else value
