"""The child's half of keeping a list or an array alike with the copy that a test was given."""

from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.objects import snapshot
from grader.sandbox.objects.shared_values import Changes, SharedValues
from grader.sandbox.operations.shared_values import ExchangeChanges, ShareResult

_values = SharedValues(snapshot)


@handles(ShareResult)
def _share_result(child: ChildContext, _: ShareResult) -> int:
    number = _values.number_of(child.last_result)
    _values.add(number, child.last_result)
    return number


@handles(ExchangeChanges)
def _exchange_changes(_: ChildContext, request: ExchangeChanges) -> Changes:
    _values.apply(request.changes)
    return _values.take_changes()
