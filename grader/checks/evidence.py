"""Turning what a session saw into an outcome that teaches."""

import os
import re
from collections.abc import Sized
from contextlib import suppress
from typing import Any

from msgspec.structs import astuple, replace

from grader.checks.clues.in_results import clue_in_objects
from grader.checks.clues.in_traces import how_it_returned, where_it_stuck
from grader.checks.clues.trace_lines import trace_lines
from grader.checks.context import CheckContext, own_frames
from grader.checks.outcome import Detail, Lack, LiteralCall, Outcome, Step, Trace, Verdict
from grader.errors import MachineError
from grader.sandbox import scratch
from grader.sandbox.calls import Call
from grader.sandbox.faults import (
    CannotSend,
    Fault,
    FileRefused,
    NotPlainData,
    UndefinedFunction,
    UndefinedName,
)
from grader.sandbox.objects import references as refs
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.session import Session
from grader.text import printable
from grader.values import wire
from grader.values.hashes import value_hash
from grader.values.show import Marked, Verbatim, show

_STEPS = 4
_VALUES = 5
_LONGEST_TO_PASTE = 5000  # characters of one argument
_START = 300  # of a longer one, or of one in a call that never ended
_NO_POOL = re.compile("which `multiprocessing` needs|'/dev/shm/")
_NO_MODULE = re.compile(r"No module named '(\w+)'")
_NO_FILE = re.compile(r"'([^']+)'$|^(.+) not found\.$")  # as Python and as NumPy put it
_DISK_FULL = "The disk for temporary files is full. Make room, and grade again."


def passed(session: Session) -> Outcome:
    """Return the outcome of a check that passed. Raises the fault, if one ended the session."""
    session.raise_if_ended()  # a check can catch a fault with a bare `except`
    return Outcome("passed", called=sorted(session.called))


def failure(
    context: CheckContext,
    session: Session,
    verdict: Verdict,
    message: str,
    signature: str = "",
    maybe_machine_fault: bool = False,
    **detail: Any,
) -> Outcome:
    """Return the outcome of a check that failed, with what the session saw.

    `signature` tells one way of failing from another, for diagnosis. By default all are alike.
    `detail` holds fields of a Detail. The steps are by default the last calls.
    If the last one ran a program, `differs_at` may give the line of its output to mark.
    """
    if session.folder and scratch.disk_is_full(session.folder):
        raise MachineError(_DISK_FULL)
    if "steps" not in detail:
        detail["steps"] = [_step(session, call) for call in list(session.calls)[-_STEPS:]]
    differs_at = detail.pop("differs_at", None)
    if session.calls and (transcript := session.calls[-1].transcript):
        shown = transcript.draw(differs_at, was_cut_off=session.calls[-1].result is None)
        detail["terminal"] = Marked(*(steady(session, part) for part in astuple(shown)))
    printed = steady(session, detail.pop("printed", "") + session.take_printed())
    if session.calls and session.calls[-1].trace:
        detail = _with_trace(context, session.calls[-1], verdict, detail)
    values = detail.pop("values", [])[:_VALUES]
    detail["values"] = [printable(steady(session, value), 200) for value in values]
    if clue := detail.pop("clue", None):
        detail["clue"] = printable(steady(session, clue), 300)
    return Outcome(
        verdict,
        printable(steady(session, message), 1000),
        Detail(printed=printable(printed), **detail),
        called=sorted(session.called),
        stuck_in=session.running if verdict == "timeout" else None,
        signature=signature or verdict,
        maybe_machine_fault=maybe_machine_fault,
        maybe_check_fault=session.refusal is not None,
        refusal=session.refusal and printable(session.refusal),
    )


def _with_trace(
    context: CheckContext, call: Call, verdict: Verdict, detail: dict[str, Any]
) -> dict[str, Any]:
    assert call.trace
    detail = {**detail, "trace": Trace(call_text(call), trace_lines(context, call.trace))}
    spot = None
    if verdict == "timeout" and call.result is None:
        spot = where_it_stuck(call.trace)
    elif verdict == "failed" and not detail.get("clue"):
        expected = detail.get("expected")
        wants_value = expected and not str(expected).startswith(("None", "raises"))
        spot = how_it_returned(context, call.trace, bool(wants_value))
    if spot and (frames := own_frames(context, [(*spot.at,)])):
        detail |= {"traceback": frames, "clue": spot.clue, "values": spot.values}
    return detail


def clue_in_result(session: Session) -> str | None:
    """Return a clue from what the last call returned, if that holds an object."""
    result = session.calls[-1].result if session.calls else None
    return clue_in_objects(session.calls[-1].returned()) if result and not result.raised else None


def clue_in_unused_result(session: Session) -> str | None:
    """Return `clue_in_result`, unless the check went on to use that object, as by iterating."""
    is_last = session.calls and session.running == session.calls[-1].label.rpartition(".")[2]
    return clue_in_result(session) if is_last else None


def students_error(
    context: CheckContext, session: Session, error: BaseException, **detail: Any
) -> Outcome | None:
    """Return the outcome if the student's code raised this error or ended the check, else None."""
    session.raise_if_broken()
    if isinstance(session.fault, UndefinedFunction):  # no detail: a note has said it already
        return Outcome("error", printable(session.fault.message), signature="undefined")
    if fault := session.fault:
        if isinstance(fault, NotPlainData):
            detail["clue"] = clue_in_result(session)
        ended = failure(
            context, session, fault.verdict, fault.message, "", fault.maybe_machine_fault, **detail
        )
        # The check's own arrays may be more than any answer has room for.
        is_crowded = fault.verdict == "memory" and bool(session.libraries_sent)
        return replace(ended, maybe_check_fault=is_crowded or isinstance(fault, CannotSend))
    if isinstance(error, UndefinedName):
        return failure(context, session, "error", f"Your file doesn't define {error}.", "undefined")
    target = target_of(error)
    if target is None or target.request != session.request:
        return None
    kind, state = type(error).__name__, vars(error)
    message = f"Your code raised {kind}: {state['_grade_message']}".removesuffix(": ")
    if type(error) is NotImplementedError:
        message = "This isn't written yet: your code raised NotImplementedError."
    elif isinstance(target.ref, int):
        detail["values"], clue = session.examine(target.ref)
        detail["clue"] = clue or detail.get("clue")
    detail["traceback"] = own_frames(context, state["_grade_traceback"])
    maybe_machine_fault = ran_out_of_room(session, error)
    outcome = failure(
        context, session, "error", message, f"raised {kind}", maybe_machine_fault, **detail
    )
    outcome = replace(outcome, lacks=lacks_in(kind, state["_grade_message"], session.folder))
    if not isinstance(error, OSError):
        return outcome
    # Confinement may be the cause, and then it is the same for a right answer.
    return replace(
        outcome,
        maybe_check_fault=True,
        refusal=outcome.refusal or _path_out_of_reach(session, error),
    )


def lacks_in(exception: str, message: str, folder: str | None) -> list[Lack]:
    """Return what an exception says is missing, such as a library. `folder` is the scratch."""
    message = message[:1000]
    if exception == "ModuleNotFoundError" and (found := _NO_MODULE.match(message)):
        return [Lack("library", found[1])]
    if exception == "PermissionError" and _NO_POOL.search(message):
        return [Lack("processes", "multiprocessing")]
    if exception == "FileNotFoundError" and (found := _NO_FILE.search(message)):
        path = re.sub(r"\\+", "/", found[1] or found[2])
        inside = path.removeprefix(f"{folder}/".replace("\\", "/")).removeprefix("./")
        return [Lack("file", printable(inside, 200))]
    return []


def _path_out_of_reach(session: Session, error: OSError) -> str | None:
    """Return a remedy, if the check itself handed over the path that the code was refused."""
    if not (isinstance(error, PermissionError) and session.calls and session.folder):
        return None
    args, kwargs = _arguments(session.calls[-1])
    texts = [str(arg) for arg in (*args, *kwargs.values()) if isinstance(arg, str)]
    outside = [text for text in texts if os.path.isabs(text) and session.folder not in text]
    if not any(text in vars(error)["_grade_message"] for text in outside):
        return None
    return "It passes a path that the student's code may not use. List the file under `data`."


def ran_out_of_room(session: Session, error: BaseException) -> bool:
    """Return whether the error says that a disk was full. Raises a MachineError if it still is."""
    if not (isinstance(error, OSError) and error.errno in scratch.NO_ROOM):
        return False
    if session.folder and not scratch.disk_has_room(session.folder):
        raise MachineError(_DISK_FULL)
    return True


def refused_file(session: Session, error: BaseException) -> str | None:
    """Say which file the check was refused, unless the student's code named that file."""
    if not isinstance(error, FileRefused):
        return None
    name = os.path.basename(error.filename)
    if any(name in str(result) for result in session.results):
        return None
    return printable(f"It opens {error.filename}, which only a run on a reference could allow.")


def text_of(error: BaseException) -> str:
    """Return an exception's message. It may hold a student's object, which can fail to give one."""
    with suppress(Exception, Fault):
        return str(error)
    return ""


def call_text(call: Call) -> str:
    """Return a call as it could be pasted into Python, or a program's run into a shell.

    Of a long argument it gives the start and the length.
    """
    if call.transcript:
        return printable(call.transcript.heading, _LONGEST_TO_PASTE)
    args, kwargs = _arguments(call)
    most = _START if call.result is None else _LONGEST_TO_PASTE
    parts = [_argument_text(arg, most) for arg in args]
    parts += [f"{name}={_argument_text(value, most)}" for name, value in kwargs.items()]
    return printable(f"{call.label}({', '.join(parts)})")


def call_size(call: Call) -> int:
    """Return a measure of a call, by which the simplest failing one is chosen."""
    if call.transcript:
        return len(call_text(call))
    args, kwargs = _arguments(call)
    return sum(len(show(value, _LONGEST_TO_PASTE)) for value in (*args, *kwargs.values()))


def _argument_text(value: Any, most: int) -> str:
    text = show(value, most)
    if len(text) <= most:
        return text
    start = f"{text[:_START]}…"
    if not isinstance(value, Sized) or getattr(value, "ndim", None) == 0:
        return start
    unit = "character" if isinstance(value, str) else "item"
    return f"{start} <{len(value):,} {unit}{'s' * (len(value) != 1)}>"


def literal_call(context: CheckContext, call: Call) -> LiteralCall | None:
    """Return the call with its arguments as literals, or None if no case could make it."""
    if call.label not in context.student_code.functions:
        return None
    args, kwargs = _arguments(call)
    literal = LiteralCall(call.label, show(args, 20_000), show(kwargs, 20_000))
    try:
        literal.arguments()
    except (ValueError, SyntaxError, TypeError):
        return None
    return literal


def last_result_signature(session: Session) -> str:
    """Return a hash of what the last call gave, for a check that has no better signature."""
    if session.calls and (transcript := session.calls[-1].transcript):
        return value_hash(steady(session, transcript.output))
    result = session.calls[-1].result if session.calls else None
    return value_hash(inert(session.calls[-1].returned())) if result else "failed"


def _step(session: Session, call: Call) -> Step:
    text = steady(session, call_text(call))
    if call.result is None or call.result.raised or call.transcript:
        return Step(text)
    returned = steady(session, show(inert(call.returned()), 400))
    return Step(text, printable(returned))


def steady(session: Session, text: str) -> str:
    """Remove from a text what differs in every run: the scratch folder's name, and addresses."""
    text = text.replace(session.folder, ".") if session.folder else text
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", text)


def _arguments(call: Call) -> tuple[Any, Any]:
    _, args, kwargs = call.given()
    return inert(args)[1:], inert(kwargs)


def inert(flat: wire.Flat) -> Any:
    """Revive a value with names in place of proxies, so that showing it calls nothing."""
    try:
        return wire.revive(flat, _describe)
    except wire.WireError:
        return Verbatim("<unreadable>")


def _describe(kind: str, *fields: Any) -> Any:
    match refs.read_reference(kind, fields):
        case refs.StudentObject(inside=inside) if inside is not None:
            return inside
        case refs.StudentObject(info=info) | refs.StudentError(info=info):
            return Verbatim(f"<{refs.ClassInfo(*info).name} object>")
        case refs.CheckObject(name=label) | refs.PlainType(label) | refs.GlobalName(label):
            pass
        case refs.FilePath(label):
            pass
        case refs.ProvidedClass(label) | refs.Omitted(label):
            pass
        case refs.ProvidedMember(name, key):
            label = f"{name}.{key}" if isinstance(key, str) else f"{name}({key})"
        case refs.ProvidedTuple(name, values):
            label = f"{name}({show(list(values))[1:-1]})"
        case refs.ShownInstance(name, parts):
            from grader.values.structures import instance_text

            return Verbatim(instance_text(name, dict(zip(parts[::2], parts[1::2], strict=True))))
        case refs.Dots():
            label = "..."
        case refs.NamedValues(values=values):
            label = str(values)
        case _:
            label = "<object>"
    return Verbatim(re.sub(r"\s", " ", label))
