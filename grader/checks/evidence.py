"""Turning what a session saw into an outcome that teaches."""

import ast
import re
from typing import Any

from grader.checks.model import CheckContext, Outcome
from grader.report.model import Detail, Example, Frame, Step, Verdict
from grader.sandbox.objects.proxy import link_of
from grader.sandbox.session import Call, NotDefined, Session, Undefined
from grader.text import printable
from grader.values import wire
from grader.values.compare import fingerprint, show

_FRAMES = 4


def passed(session: Session, **fields: Any) -> Outcome:
    if stopped := session.broken or session.fault:  # a check can catch these with a bare `except`
        raise stopped
    return Outcome("passed", called=sorted(session.called), **fields)


def failure(
    session: Session, verdict: Verdict, message: str, mark: str = "", **detail: Any
) -> Outcome:
    detail.setdefault("steps", steps(session))
    return Outcome(
        verdict,
        printable(message, 1000),
        Detail(printed=printable(session.take_printed()), **detail),
        called=sorted(session.called),
        stuck_in=session.running if verdict == "timeout" else None,
        mark=mark or verdict,
    )


def students_error(
    bench: CheckContext, session: Session, error: BaseException, **detail: Any
) -> Outcome | None:
    """The outcome, if the student's code raised this exception or ended the check."""
    if session.broken:
        raise session.broken
    if isinstance(session.fault, Undefined):  # no detail: a note has said it already
        return Outcome("error", printable(session.fault.message), mark="undefined")
    if fault := session.fault:
        session.close()  # so that its last prints arrive
        return failure(session, fault.verdict, fault.message, **detail)
    if isinstance(error, NotDefined):
        return failure(session, "error", f"Your file doesn't define {error}.", "undefined")
    link = link_of(error)
    if link is None or link.request != session.request:
        return None
    kind, state = type(error).__name__, vars(error)
    message = f"Your code raised {kind}: {state['_grade_message']}".removesuffix(": ")
    if type(error) is NotImplementedError:
        message = "This isn't written yet: your code raised NotImplementedError."
    frames = own_frames(bench, state["_grade_frames"])
    return failure(session, "error", message, f"raised {kind}", traceback=frames, **detail)


def own_frames(bench: CheckContext, places: list[tuple[str, int, str]]) -> list[Frame]:
    """The code comes from our copy of the files, not from the child."""
    frames = []
    for file, line, function in dict.fromkeys(places):
        if file in bench.program.sources:
            inside = "" if function == "<module>" else f", in {printable(function, 60)}"
            frames.append(Frame(place(bench, file, line) + inside, source_line(bench, file, line)))
    return frames[-_FRAMES:]


def place(bench: CheckContext, file: str, line: int) -> str:
    own = file == bench.program.filename
    return bench.submission.place(line) if own else f"{printable(file)}, line {line}"


def source_line(bench: CheckContext, file: str, line: int) -> str:
    lines = bench.program.files[file].splitlines()
    text = lines[line - 1].decode("utf-8-sig", "replace") if 0 < line <= len(lines) else ""
    return printable(text.strip(), 200)


def steps(session: Session) -> list[Step]:
    return [Step(call_text(call), _returned(call)) for call in list(session.calls)[-4:]]


def call_text(call: Call) -> str:
    args, kwargs = _arguments(call)
    parts = [*(show(a, 5000) for a in args), *(f"{k}={show(v, 5000)}" for k, v in kwargs.items())]
    return printable(f"{call.label}({', '.join(parts)})")


def last_answer(session: Session) -> str:
    """A mark for a check whose only trace of the mistake is what the last call gave."""
    answer = session.calls[-1].answer if session.calls else None
    return fingerprint(_inert(answer[1])) if answer else "failed"


def example(bench: CheckContext, session: Session) -> Example | None:
    """The first recent call, if a case could make it."""
    if not session.calls or session.calls[0].label not in bench.program.functions:
        return None
    args, kwargs = (show(part, 20_000) for part in _arguments(session.calls[0]))
    try:
        ast.literal_eval(f"{args}, {kwargs}")
    except (ValueError, SyntaxError):
        return None
    return Example(session.calls[0].label, args, kwargs)


def _arguments(call: Call) -> tuple[Any, Any]:
    return _inert(call.flat_args)[1:], _inert(call.flat_kwargs)


def _returned(call: Call) -> str | None:
    kind, flat = call.answer or ("", None)
    return printable(show(_inert(flat), 400)) if kind == "value" else None


class _Named(str):
    def __repr__(self) -> str:
        return str(self)


def _inert(flat: wire.Flat) -> Any:
    """A value with names in place of handles, so that showing it calls nothing."""

    def name(kind: str, *fields: Any) -> Any:
        if kind == "object" and fields[2] is not None:
            return fields[2]
        if kind in ("object", "error"):
            return _Named(f"<{fields[1][2]} object>")
        known = {"lent": 1, "type": 0, "name": 0, "path": 0, "record": 2}
        label = str(fields[known[kind]]) if kind in known else "<object>"
        return _Named(re.sub(r"\s", " ", label))

    try:
        return wire.revive(flat, name)
    except wire.WireError:
        return _Named("<unreadable>")
