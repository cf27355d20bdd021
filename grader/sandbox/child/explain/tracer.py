"""Telling the grader, line by line, what one call does."""

import ast
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from dis import opname
from inspect import CO_GENERATOR
from types import FrameType, ModuleType
from typing import Any

from grader.sandbox import protocol
from grader.sandbox.child.explain.outline import (
    Outline,
    OutlinedLine,
    Outlines,
    expressions_on,
    never_repeats,
    returns_on,
)
from grader.sandbox.child.explain.safe_eval import SafeEvaluator, attributes_of
from grader.sandbox.child.explain.safe_repr import safe_repr

_MOST_CHANGES = 8
_UNTOLD = "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>", "<lambda>"


@dataclass
class _Running:
    """One call of a function of the student's."""

    frame: FrameType
    outline: Outline
    variables: dict[str, str] = field(default_factory=dict)  # as they were last told
    last: OutlinedLine | None = None
    returning: OutlinedLine | None = None  # it holds a `return` that may have been reached
    recent: set[int] = field(default_factory=set)  # the lines run since the last Lingers


class Tracer:
    """A tracer that reports a call's first lines one by one, and then only where it lingers."""

    def __init__(self, outlines: Outlines, tell: Callable[[protocol.Tracing], None]) -> None:
        self._outlines, self._tell = outlines, tell
        self._stack: list[_Running] = []
        self._top_levels: dict[str, _Running] = {}  # by file
        self._told = self._lines = 0
        self._next_summary = 2 * protocol.TOLD_LINES

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Call a function under the tracer, and return its result."""
        sys.settrace(self._on_call)
        try:
            return function(*args, **kwargs)
        finally:
            sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        outline = self._outlines.of(frame.f_code.co_filename)
        if not outline:
            return None
        if frame.f_code.co_name in _UNTOLD:
            return self._on_untold_event
        running, filename = _Running(frame, outline), frame.f_code.co_filename
        if _is_top_level(frame):  # which runs a statement at a time, each in a frame of its own
            running.variables = self._top_levels.get(filename, running).variables
            self._top_levels[filename] = running
        self._stack.append(running)
        return self._on_event

    def _on_untold_event(self, frame: FrameType, event: str, _: Any) -> Any:
        self._count_line()
        return self._on_untold_event

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        running, is_telling = self._stack[-1], self._told < protocol.TOLD_LINES
        if event == "line":
            running.recent.add(frame.f_lineno)
            if is_telling:
                self._tell_line(running)
            self._count_line()
        elif event == "exception":
            running.returning = None
        elif event == "return":
            if is_telling and not _is_top_level(frame):
                self._tell_end(running, value)
            self._stack.pop()
        return self._on_event

    def _tell_line(self, running: _Running) -> None:
        frame = running.frame
        line = running.outline.get(frame.f_lineno)
        if line is None or line is running.last:  # a statement may take several lines
            return
        running.last, start = line, line.statement.lineno
        if returns_on(line.statement, start):
            running.returning = line
        elif not line.is_clean_up:
            running.returning = None
        self._told += 1
        loops = [loop.lineno for loop in line.loops]
        place = frame.f_code.co_filename, start, frame.f_code.co_name
        self._tell(protocol.LineStarts(place, len(self._stack), loops, _changes(running)))

    def _tell_end(self, running: _Running, value: Any) -> None:
        frame, line = running.frame, running.returning or running.last
        if line is None:
            return
        ending, loop = _ending(running), 0
        if ending == "returned" and line.loops and never_repeats(line.loops[-1]):
            loop = line.loops[-1].lineno
        self._told += 1
        place = frame.f_code.co_filename, line.statement.lineno, frame.f_code.co_name
        depth, changes = len(self._stack), _changes(running)
        self._tell(protocol.CallEnds(place, depth, changes, ending, safe_repr(value), loop))

    def _count_line(self) -> None:
        self._lines += 1
        if self._lines == self._next_summary and self._stack:
            self._next_summary *= 2
            self._tell_where_it_lingers()
            if self._lines >= protocol.WATCHED_LINES:
                sys.settrace(None)

    def _tell_where_it_lingers(self) -> None:
        """Report the outermost call that has moved lately, and the loop that it is staying in."""
        running = next((each for each in self._stack if each.recent), self._stack[-1])
        frame, outline = running.frame, running.outline
        around = [outline[line].loops for line in running.recent if line in outline]
        fewest = min(around, default=(), key=len)
        shared = [loop for loop in fewest if all(loop in loops for loops in around)]
        statement = shared[-1] if shared else outline[frame.f_lineno].statement
        start = statement.lineno
        values = SafeEvaluator(frame, expressions_on(statement, start), start).values()
        place = frame.f_code.co_filename, start, frame.f_code.co_name
        self._tell(protocol.Lingers(place, bool(shared), self._lines, values))
        for each in self._stack:
            each.recent.clear()


def _is_top_level(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>"


def _is_variable(name: str, value: Any) -> bool:
    return not (name.startswith("__") or callable(value) or type(value) is ModuleType)


def _ending(running: _Running) -> str:
    frame = running.frame
    is_generator = frame.f_code.co_flags & CO_GENERATOR
    if is_generator or not opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN"):
        return "left"
    if running.returning is None:
        return "ran out"
    return "returned" if isinstance(running.returning.statement, ast.Return) else "ended"


def _changes(running: _Running) -> list[tuple[str, str]]:
    """Return the variables whose text has changed since they were last reported."""
    before, values = running.variables, dict(running.frame.f_locals)
    if _is_top_level(running.frame):
        values = {name: value for name, value in values.items() if _is_variable(name, value)}
    own_attributes = attributes_of(values.get("self"))
    values |= {f"self.{name}": value for name, value in own_attributes.items()}
    running.variables = now = {name: safe_repr(value) for name, value in values.items()}
    return [(name, text) for name, text in now.items() if before.get(name) != text][:_MOST_CHANGES]
