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
            kind.__name__: (kind, len(kind._fields), _tests_of_fields(kind))
            for kind in get_args(kinds)
        }

    def read(self, name: Any, fields: Sequence[Any]) -> Any:
        if type(name) is not str or name not in self._kinds:
            raise Garbled
        kind, length, tests = self._kinds[name]
        if len(fields) != length:
            raise Garbled
        for index, test in tests:
            if not test(fields[index]):
                raise Garbled
        return tuple.__new__(kind, fields)


def _tests_of_fields(kind: type) -> list[tuple[int, Test]]:
    annotations = enumerate(kind.__annotations__.values())
    return [(index, _test_for(each)) for index, each in annotations if each is not Any]


def _test_for(annotation: Any) -> Test:
    if annotation is Any:
        return lambda value: True
    origin = get_origin(annotation)
    if origin is None or annotation == list[Any]:
        kind = origin or annotation
        return lambda value: type(value) is kind
    tests = [_test_for(argument) for argument in get_args(annotation)]
    if origin is UnionType:
        return lambda value: any(test(value) for test in tests)
    if origin is list:
        return lambda value: type(value) is list and all(map(tests[0], value))
    return lambda value: (
        type(value) in (list, tuple)
        and len(value) == len(tests)
        and all(test(item) for test, item in zip(tests, value, strict=True))
    )
