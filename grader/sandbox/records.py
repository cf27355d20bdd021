"""Reading a typed record from fields that the other side may have forged."""

from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, get_args, get_origin

from grader.values.wire import Garbled

Test = Callable[[Any], bool]


class RecordReader:
    """Knows some named tuples by their names. It holds each field to its annotation."""

    def __init__(self, kinds: UnionType) -> None:
        self._kinds = {
            kind.__name__: (kind, [_test_for(field) for field in kind.__annotations__.values()])
            for kind in get_args(kinds)
        }

    def read(self, name: Any, fields: Sequence[Any]) -> Any:
        if type(name) is not str or name not in self._kinds:
            raise Garbled
        kind, tests = self._kinds[name]
        if not _all_pass(tests, fields):
            raise Garbled
        return tuple.__new__(kind, fields)


def _all_pass(tests: list[Test], values: Sequence[Any]) -> bool:
    if len(values) != len(tests):
        return False
    for test, value in zip(tests, values, strict=True):  # noqa: SIM110 - `all` is slower
        if not test(value):
            return False
    return True


def _test_for(annotation: Any) -> Test:
    if annotation is Any:
        return lambda value: True
    origin = get_origin(annotation)
    if origin is None:
        return lambda value: type(value) is annotation
    tests = [_test_for(argument) for argument in get_args(annotation)]
    if origin is UnionType:
        return lambda value: any(test(value) for test in tests)
    if origin is list:
        return lambda value: type(value) is list and all(map(tests[0], value))
    return lambda value: type(value) in (list, tuple) and _all_pass(tests, value)
