"""One check's conversation with one child."""

import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from grader.errors import GradeError, GraderError, MachineError
from grader.sandbox import faults, protocol
from grader.sandbox.calls import Call, CallTrace, Transcript
from grader.sandbox.channel import Channel
from grader.sandbox.children import Child, ChildSupply, Loading
from grader.sandbox.faults import CannotCross, Fault, NotPlainData, UndefinedFunction, UndefinedName
from grader.sandbox.launchers import MAX_PRINTED
from grader.sandbox.loading import PREPARING_SECONDS, unexpected
from grader.sandbox.objects import (
    SMALL_ARRAY,
    are_equal,
    can_change,
    is_changeable_array,
    write_back,
)
from grader.sandbox.objects.proxy import FunctionProxy, target_of
from grader.sandbox.objects.table import ObjectTable
from grader.sandbox.student_code import StudentCode
from grader.values import LIBRARIES
from grader.values.wire import Flat, Garbled, WireError, libraries_in

if TYPE_CHECKING:
    from grader.sandbox.operations import Operation

T = TypeVar("T")

LOADING = "<loading>"
_MAX_NESTING = 30
_CALLS_OF_THE_CHECK = protocol.CallBack, protocol.UseObject
# After any other reply the child is in an unknown state, and is stopped.
_ORDERLY = protocol.Result, protocol.NoSuchFunction, protocol.Unsendable, protocol.Examined


class Session:
    """Sends a check's operations to a child, and turns the replies into values or faults.

    It takes its child at the first request, and after `restart` another. Without `proxies`, results
    must be plain data. With `echo`, the child's prints are repeated here, and paths in its folder
    can be opened. A call of an `abandoned` function is not made.
    """

    _minds_arrays = True  # whether it imports their libraries in the child, and shares them

    def __init__(
        self,
        supply: ChildSupply | None,
        student_code: StudentCode,
        *,
        own_folders: Iterable[Path] = (),
        proxies: bool = False,
        echo: bool = False,
        abandoned: Collection[str] = (),
    ) -> None:
        self.student_code, self._gives_proxies, self._echo = student_code, proxies, echo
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
    def refusal(self) -> str | None:
        """Why something could not cross, whoever asked for it."""
        return self._objects.refusal

    @property
    def gave_provided_objects(self) -> bool:
        """Whether the check passed an object of a class in provided.py.

        The student's code can't recognise one, since its process has classes of its own.
        """
        return self._objects.has_provided_objects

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
            self.start()
            request = self._encode(operation, args, kwargs)
            call = Call(_label(operation, args), request, operation == "__getattr__")
            if operation == "__call__":
                self.calls.append(call)
            raised, value = self._guarded(self._call_with_arrays, call, [*args, *kwargs.values()])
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
            self.start()  # which may repeat earlier operations, whose talk is no part of this one
            request = self._encode(operation.tag, args, {})
            call = Call(operation.label, request, operation.is_chore, transcript)
            if operation.is_step:
                self.calls.append(call)
            outer, self._transcript = self._transcript, transcript or self._transcript
            try:
                raised, value = self._guarded(self._call_with_arrays, call, [*args])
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

    def _encode(self, operation: str, args: Any, kwargs: Any) -> protocol.Operate:
        flatten, provide = self._objects.flatten, self._provide
        try:
            request = protocol.Operate(operation, flatten(args), flatten(kwargs), flatten(provide))
        except WireError as error:
            self.refuse(f"A value for the student's code {error}.")
        self._provide = None
        return request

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
        kept = self._objects.kept_objects
        self._channel.send(
            protocol.Begin([*student_code.classes], self._echo, kept, student_code.is_traced)
        )

    def _note_running(self, label: str) -> None:
        """Record that this is called next, and raise a Fault if it has been abandoned."""
        self.running = label
        self.called.add(label)
        if label in self._abandoned:
            raise faults.abandoned()

    def _call_with_arrays(self, call: Call, given: list[Any]) -> tuple[bool, Any]:
        """Make the call, and keep the arrays that the check holds alike with the student's."""
        if not self._minds_arrays:
            return self._call(call, given)
        self._import_for(call.request)
        if self._depth or not self._gives_proxies:
            return self._call(call, given)
        if earlier := self._objects.shared_arrays:
            earlier.send_changes(self._perform_unrecorded)
        raised, value = self._call(call, given)
        if is_changeable_array(value):
            value = self._objects.begin_sharing().share(value, given, self._perform_unrecorded)
        if earlier:
            earlier.fetch_changes(self._perform_unrecorded)
        return raised, value

    def _import_for(self, request: protocol.Operate) -> None:
        """Have the child import the libraries whose values a request holds.

        The student's file need not import pandas to be given a frame, nor pay for the import.
        """
        if "numpy" not in sys.modules or len(self.libraries_sent) == len(LIBRARIES):
            return
        flats = request.args, request.kwargs, request.provide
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

    def _perform_unrecorded(self, operation: "Operation[T]") -> T:
        """Do an operation as a part of another, so that the check's record has no trace of it."""
        flatten = self._objects.flatten
        args = flatten(operation.arguments())
        reply = self._exchange(protocol.Operate(operation.tag, args, flatten({}), None))
        if not isinstance(reply, protocol.Result):
            raise unexpected(reply, self.student_code)
        self._echo_printed(reply.printed)
        return operation.read(self._objects.revive(reply.value))

    def _call(self, call: Call, given: list[Any]) -> tuple[bool, Any]:
        """Return whether the call raised, and its value. Its changes to `given` are made here."""
        operation, objects = call.request.operation, self._objects
        if not call.is_chore:
            self._note_running(call.label.rpartition(".")[2])
        if self.student_code.is_traced and not self._depth:
            call.trace = self._trace = CallTrace()
        reply = self._exchange(call.request)
        if isinstance(reply, protocol.NoSuchFunction):
            raise UndefinedFunction("error", f"Your file doesn't define {call.label}.")
        if isinstance(reply, protocol.Unsendable):
            raise faults.CannotSend("failed", unexpected(reply, self.student_code).message)
        if not isinstance(reply, protocol.Result):
            raise unexpected(reply, self.student_code)
        objects.last_object = None
        value = objects.revive(reply.value)
        call.result = reply
        if not (is_changeable_array(value) and value.size > SMALL_ARRAY):
            self.results.append(reply.value)
        if len(reply.changes) > len(given) or (
            reply.raised and not isinstance(value, BaseException)
        ):
            raise Garbled
        must_be_plain = not (reply.raised or self._gives_proxies or operation == "__getattr__")
        if must_be_plain and value is ...:
            raise faults.unanswered()
        if must_be_plain and (found := objects.last_object):
            raise NotPlainData("failed", f"The result holds {found}, which is not plain data.")
        for index, flat in reply.changes:
            self._write_back(_argument(given, index), objects.revive(flat))
        self._echo_printed(reply.printed)
        if reply.same_as >= 0:
            # That a function returned its own argument is believed only if the values agree.
            argument = _argument(given, reply.same_as)
            if can_change(argument) and are_equal(argument, value):
                value = argument
        return reply.raised, value

    def _echo_printed(self, printed: list[str]) -> None:
        if printed and self._echo:
            for stream, text in zip((sys.stdout, sys.stderr), printed, strict=False):
                stream.write(text.encode(errors="backslashreplace").decode())

    def _write_back(self, argument: Any, changed: Any) -> None:
        if can_change(argument):
            self.changed_argument |= not are_equal(argument, changed)
            write_back(argument, changed)

    def _exchange(self, request: protocol.Operate | protocol.Examine) -> protocol.Reply:
        """Send a request, and answer the child's own until it replies."""
        channel, child = self._channel, self._child
        assert channel and child
        self._depth += 1
        try:
            if self._depth > _MAX_NESTING:
                raise Fault("failed", f"Your code nested over {_MAX_NESTING} calls of the check's.")
            if self._depth == 1:
                channel.start_call()
            channel.send(request)
            reply = channel.receive(self._attend)
        except BaseException:
            child.stop()  # it is in the middle of something, and no later check can use it
            raise
        finally:
            self._depth -= 1
        if not isinstance(reply, _ORDERLY):
            child.stop()
        return reply

    def _attend(self, message: protocol.Reply) -> bool:
        """Deal with what the child says in the middle of a request. Return False for a reply."""
        assert self._channel
        if isinstance(message, _CALLS_OF_THE_CHECK):
            self._channel.send(self._objects.answer(message))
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


def _argument(given: list[Any], index: int) -> Any:
    if not 0 <= index < len(given):
        raise Garbled
    return given[index]
