"""A rule's operations: reading the source, and watching whether its recursion ever happens."""

import sys
from types import FrameType

from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.rules.reading import read_rule
from grader.sandbox.operations.rules import MayHaveRecursed, ReadRule, Span, WatchRecursion


class _RecursionWatch:
    """A profiler that goes away once one of these functions may have started within itself."""

    def __init__(self, functions: list[Span]) -> None:
        self._functions = functions

    def __call__(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call":
            return
        code, caller = frame.f_code, frame.f_back
        if code.co_name == "start" and frame.f_globals.get("__name__") == "threading":
            sys.setprofile(None)  # it can't follow, and some want a thread for its deeper stack
        elif any(
            first <= code.co_firstlineno <= last and code.co_filename.endswith(file)
            for file, first, last in self._functions
        ):
            # A lambda or a generator that the function has handed back may make the call.
            own = [code, *(each for each in code.co_consts if type(each) is type(code))]
            while caller and not any(caller.f_code is each for each in own):
                caller = caller.f_back
            if caller:  # Python then drops the profiler, and the call can't run out of time
                raise RecursionError


@handles(ReadRule)
def _read(child: ChildContext, rule: ReadRule) -> tuple[object, ...]:
    return tuple(read_rule(rule))


@handles(WatchRecursion)
def _watch(child: ChildContext, request: WatchRecursion) -> None:
    sys.setprofile(_RecursionWatch(request.functions))
    child.module()  # a test at the top level may fill a cache, after which no call recurses


@handles(MayHaveRecursed)
def _may_have_recursed(child: ChildContext, request: MayHaveRecursed) -> bool:
    return not isinstance(sys.getprofile(), _RecursionWatch)
