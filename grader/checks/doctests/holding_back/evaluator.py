"""Running a hidden doctest's examples here, and choosing a side for each of their pieces.

A piece runs here if all that it reads is ours. Otherwise it runs in the child, which is sent the
piece and the variables that it reads, and gives a handle. So `expected` never leaves this process.
"""

import ast
import builtins
import pickle
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from copy import deepcopy
from io import StringIO
from typing import Any, NamedTuple

from grader.checks.doctests.entry import Example
from grader.checks.doctests.holding_back.comparing import Comparer, Operator
from grader.checks.doctests.holding_back.handles import (
    Handle,
    HandleTable,
    StudentRaised,
    is_examples_function,
)
from grader.checks.doctests.holding_back.judgements import Judgements, is_near
from grader.checks.doctests.holding_back.pieces import ExamplePiece
from grader.checks.doctests.holding_back.rewriting import EVALUATOR, TABLE, Rewriter
from grader.checks.doctests.holding_back.vocabulary import BUILTINS, Vocabulary
from grader.checks.doctests.remote import RemoteDoctest
from grader.errors import GradeError
from grader.sandbox.operations.doctests import Shown

Names = dict[str, Any]
Scope = Callable[[], Any]  # a lambda that names a piece's variables
# Whether the child may be shown the data in a comparison, which is known by its number.
Permission = Callable[[int], bool]

_MOST_COPIED = 4 << 20  # bytes for one piece, since a loop would copy a large table at every turn
_NOT_HERE: Any = object()


class _Function(NamedTuple):
    """A function that an example defines."""

    piece: ExamplePiece
    scope: Scope
    in_pieces: Callable[..., Any]


class Evaluator:
    """Runs examples as a RemoteDoctest does, but keeps what they compare with.

    Its other public methods are called by the code that `rewriting` makes.
    """

    def __init__(
        self,
        remote: RemoteDoctest,
        examples: list[Example],
        vocabulary: Vocabulary,
        may_send: Permission,
    ) -> None:
        self._remote, self._redefined = remote, set(vocabulary.redefined)
        self._rewriter = rewriter = Rewriter(Judgements(examples, vocabulary))
        self._table = HandleTable(remote, self._send_function)
        self._comparer = Comparer(
            self._table, lambda each: may_send(rewriter.table.index(each)), remote.not_plain_data
        )
        self._libraries: Names = {}  # the child has the student's own versions of these
        for name, line in vocabulary.imports.items():
            with suppress(ImportError):
                exec(line, scratch := dict[str, Any]())
                self._libraries[name] = scratch[name]
        self._globals: Names = {**self._libraries, EVALUATOR: self, TABLE: rewriter.table}
        self._functions: dict[Any, _Function] = {}
        # By the functions and classes that it was sent, or by the student's own.
        self._needed_there = set(vocabulary.shared)
        self._copied = Counter[int]()  # bytes, by the piece's id
        self.sent_assertions = False  # the last example passed on a function that has some
        self.raised_here = False  # the last example's exception is not the child's

    def run(self, example: Example) -> Shown:
        """Return what the example would have shown in the child."""
        self.raised_here = self.sent_assertions = False
        if not example.statements:
            return self._remote.run(example.source)
        tree = self._rewriter.example(example.statements, is_near(example))
        exception = None
        with redirect_stdout(output := StringIO()):
            try:
                exec(compile(tree, "<example>", "exec", dont_inherit=True), self._globals)
            except StudentRaised as raised:
                exception = raised.text
            except GradeError:
                raise
            except Exception as error:
                self.raised_here = True
                exception = "".join(traceback.format_exception_only(error))
        shown = output.getvalue()
        return Shown(shown + "\n" if shown and not shown.endswith("\n") else shown, exception)

    # Pieces

    def piece(self, piece: ExamplePiece, scope: Scope) -> Any:
        """Return an expression's value, or a handle to it."""
        own = _locals_of(scope)
        if isinstance(piece.node, ast.Name):
            found = own.get(piece.node.id, self._globals.get(piece.node.id, _NOT_HERE))
            if found is not _NOT_HERE:
                return found
        if (values := self._ours(piece, own)) is not None:
            if self._are_constant(values):
                with self._variables(values, own) as names:
                    value = eval(piece.code, names)
                if not piece.is_stored or self._can_keep(value, values):
                    return value
            elif (value := self._on_copies(piece, own, values)) is not _NOT_HERE:
                return value
        elif piece.is_formula and (value := self._as_formula(piece, own)) is not _NOT_HERE:
            return value
        return self._table.evaluate(piece.source, "eval", self._shared(piece, own), own)[0]

    def statement(self, piece: ExamplePiece, scope: Scope) -> Names:
        """Run a statement. Return the variables that it has bound, if it is in a function."""
        own = _locals_of(scope)
        values = self._ours(piece, own)
        if values is not None and self._are_constant(values) and not _defines(piece):
            with self._variables(values, own) as names, self._displaying():
                exec(piece.code, names)
                bound = {name: names[name] for name in piece.binds if name in names}
            if piece.is_at_prompt:
                self._globals |= bound
            return bound
        shared = self._shared(piece, own)
        if _defines(piece):
            self._needed_there.update(piece.reads)
        if piece.is_at_prompt:
            for name in (*piece.binds, *piece.deletes, *piece.made_global, "_"):
                self._globals.pop(name, None)
                self._redefined.add(name)
        wanted = [] if piece.is_at_prompt else piece.binds
        handles = self._table.evaluate(piece.source, piece.mode, shared, own, wanted)
        return {name: each for name, each in zip(wanted, handles, strict=True) if each is not None}

    def _ours(self, piece: ExamplePiece, own: Names, asking: bool = False) -> Names | None:
        """Return the values that a piece reads, or None if it needs the child.

        That includes the globals of its functions. With `asking`, the student's are fetched too.
        """
        values: Names = {}
        waiting, seen = [(piece, own)], set[int]()
        while waiting:
            each, its_own = waiting.pop()
            if each.needs_the_child:
                return None
            for name in each.reads:
                value = its_own.get(name, self._globals.get(name, _NOT_HERE))
                if value is _NOT_HERE and name in BUILTINS and name not in self._redefined:
                    continue
                if value is _NOT_HERE and asking and not hasattr(builtins, name):
                    value = self._table.evaluate(name, "eval", {}, {})[0]
                is_enclosed = each is not piece and name in its_own
                if value is _NOT_HERE or (is_enclosed and self._table.handles_in(value)):
                    return None
                if is_examples_function(value) and id(value) not in seen:
                    seen.add(id(value))
                    if function := self._functions.get(value):
                        waiting.append((function.piece, _locals_of(function.scope)))
                if not is_enclosed:
                    values[name] = value
        return values

    def _are_constant(self, values: Names) -> bool:
        """Whether each is ours, or else is something like a number, of which we have a copy."""
        handles_in = self._table.handles_in
        return all(
            value.is_constant if isinstance(value, Handle) else not handles_in(value)
            for value in values.values()
        )

    def _as_formula(self, piece: ExamplePiece, own: Names) -> Any:
        """Evaluate something like `np.mean(marks)` here, if the student's part is only data."""
        called = {
            getattr(n.func, "id", "") for n in ast.walk(piece.node) if isinstance(n, ast.Call)
        }
        if not piece.can_use_copies or called - {"", *own, *self._globals, *BUILTINS}:
            return _NOT_HERE
        try:
            values = self._ours(piece, own, asking=True)
        except StudentRaised:
            return _NOT_HERE
        return _NOT_HERE if values is None else self._on_copies(piece, own, values)

    def _on_copies(self, piece: ExamplePiece, own: Names, values: Names) -> Any:
        """Evaluate an expression on copies, if the child would surely get the same."""
        table = self._table
        handles = [handle for value in values.values() for handle in table.handles_in(value)]
        is_ours = all(handle.was_ours or handle.is_constant for handle in handles)
        if not (piece.can_use_copies and (is_ours or piece.is_formula)):
            return _NOT_HERE
        if "deepcopy" in piece.source and not is_ours:  # our copy has lost what the parts share
            return _NOT_HERE
        if self._copied[id(piece)] > _MOST_COPIED:
            return _NOT_HERE
        copies = {name: table.copy(value) for name, value in values.items() if _is_data(value)}
        if any(each.objects or not each.is_exact for each in copies.values()):
            self._copied[id(piece)] += _MOST_COPIED // 10  # it will hardly be otherwise next time
            return _NOT_HERE
        try:
            data = deepcopy({name: each.value for name, each in copies.items()})
            before, parts = pickle.dumps(data), self._parts(data) or {}
            self._copied[id(piece)] += len(before)
            printed = StringIO()
            with self._variables(values | data, own) as names, redirect_stdout(printed):
                value = eval(piece.code, names)
            has_changed = pickle.dumps(data) != before
        except GradeError:
            raise
        except Exception:  # the child will raise it, with its own traceback
            return _NOT_HERE
        made = self._parts([value])
        if has_changed or made is None or made.keys() & parts.keys() or _is_view(value, parts):
            return _NOT_HERE
        sys.stdout.write(printed.getvalue())
        return value

    @contextmanager
    def _variables(self, values: Names, own: Names) -> Iterator[Names]:
        """Give the names for a piece to run with here. The examples' functions see them too."""
        plain = {n: v.value if isinstance(v, Handle) else v for n, v in values.items()}
        changed = [n for n in plain if n not in own and plain[n] is not self._globals.get(n)]
        before = {name: self._globals.get(name, _NOT_HERE) for name in changed}
        self._globals |= {name: plain[name] for name in changed}
        try:
            yield self._globals | plain
        finally:
            for name, value in before.items():
                self._globals[name] = value
                if value is _NOT_HERE:
                    del self._globals[name]

    @contextmanager
    def _displaying(self) -> Iterator[None]:
        outside, sys.displayhook = sys.displayhook, self.show
        try:
            yield
        finally:
            sys.displayhook = outside

    def _can_keep(self, value: Any, values: Names) -> bool:
        """Whether a value that was made from these could be sent to the child, if need be."""
        return self._parts(value) is not None and not _is_view(value, values)

    def _parts(self, value: Any) -> dict[int, Any] | None:
        """Return a value's changeable parts, or None if it could never be sent to the child."""
        try:
            return self._table.changeable_parts(value, self._functions.__getitem__)
        except (pickle.PickleError, TypeError, KeyError, AttributeError, RecursionError):
            return None

    def _shared(self, piece: ExamplePiece, own: Names) -> Names:
        """Return those of our globals that the child needs, to run a piece."""
        names, waiting = (
            set[str](),
            [*self._needed_there, *(n for n in piece.reads if n not in own)],
        )
        waiting += [name for value in own.values() for name in self._globals_of(value)]
        while waiting:
            if (name := waiting.pop()) not in names and name in self._globals:
                names.add(name)
                waiting += self._globals_of(self._globals[name])
        libraries = self._libraries
        return {
            name: self._globals[name]
            for name in sorted(names)
            if name not in libraries
            or libraries[name] is not self._globals[name]
            or name in self._redefined
        }

    def _globals_of(self, value: Any) -> list[str]:
        function = self._functions.get(value) if is_examples_function(value) else None
        return function.piece.reads if function else []

    # Functions

    def define(self, piece: ExamplePiece, scope: Scope, function: Any, in_pieces: Any) -> None:
        """Take note of a function that has just been defined."""
        self._functions[function] = _Function(piece, scope, in_pieces)

    def function(self, value: Any) -> Callable[..., Any]:
        """Return what to call for one of the examples' functions."""
        if not (is_examples_function(value) and value in self._functions):
            template = "_0(*_1, **_2)"
            return lambda *args, **kwargs: self._table.apply(template, value, args, kwargs)
        defined = self._functions[value]

        def call(*args: Any, **kwargs: Any) -> Any:
            values = self._ours(defined.piece, enclosed := _locals_of(defined.scope))
            given = [args, kwargs, enclosed, values]
            if values is None or any(map(self._table.handles_in, given)):
                return defined.in_pieces(*args, **kwargs)
            is_passed = any(map(is_examples_function, (*args, *kwargs.values())))
            return (defined.in_pieces if is_passed else value)(*args, **kwargs)

        return call

    def _send_function(self, value: Any) -> Handle:
        defined = self._functions[value]
        piece, enclosed = defined.piece, _locals_of(defined.scope)
        self.sent_assertions |= any(isinstance(node, ast.Assert) for node in ast.walk(piece.node))
        self._needed_there.update(name for name in piece.reads if name not in enclosed)
        shared: Names = {}
        if enclosed:  # it gets a copy of the globals, so they must be there first
            shared = self._shared(piece, enclosed)
            shared = {name: each for name, each in shared.items() if each is not value}
        [handle] = self._table.evaluate(piece.source, "exec", shared, enclosed, piece.binds)
        self._table.note_sent(value, handle, is_constant=True)
        return handle  # type: ignore[no-any-return]

    # Comparisons, and the rest of an example's syntax

    def step(self, operator: Operator, *operands: Any) -> Any:
        return self._comparer.apply(operator, list(operands))

    def compare(self, operators: list[Operator], first: Scope, *others: Scope) -> Any:
        """Make a chain of comparisons, which stops at the first that is false."""
        left, result = first(), True
        for at, (operator, other) in enumerate(zip(operators, others, strict=True)):
            if at and not result:
                break
            result = self.step(operator, left, left := other())
        return result

    def __getitem__(self, index: Any) -> Any:
        """Return what stands between square brackets, which may hold slices."""
        return index

    def current(self, value: Any) -> Any:
        return self._table.current(value)

    def view(self, owner: Any, method: str) -> Any:
        """Return `owner.items()` or `owner.values()`. A dict of ours may hold handles."""
        owner = self._table.current(owner)
        if isinstance(owner, Handle):
            return self._table.apply(f"_0.{method}()", owner)
        return getattr(owner, method)()

    def show(self, value: Any) -> None:
        """Show a value as Python's prompt does."""
        if self._table.handles_in(value):
            is_none = isinstance(value, Handle) and value.value is None
            text = None if is_none else self._table.copy(self._table.apply("repr(_0)", value)).value
        else:
            text = None if value is None else repr(value)
        if text is not None:
            print(text)
            self._globals["_"] = value

    def catching(self, kinds: Any) -> Any:
        """Return what an `except` is to name, so that it catches what it would in the child."""
        error = sys.exc_info()[1]
        if not isinstance(error, Exception | StudentRaised) or isinstance(error, GradeError):
            return ()
        return BaseException if self._comparer.is_instance(self.caught(error), kinds) else ()

    def caught(self, error: BaseException) -> Any:
        return error.error if isinstance(error, StudentRaised) else error

    @contextmanager
    def manager(self, value: Any) -> Iterator[Any]:
        """Enter and leave a `with` block in the child."""
        if not isinstance(value, Handle):
            with value as entered:
                yield entered
            return
        leave = "_0.__exit__(type(_1), _1, _1.__traceback__)"
        entered = self._table.apply("_0.__enter__()", value)
        try:
            yield entered
        except StudentRaised as raised:
            if not self._table.apply(leave, value, raised.error):
                raise
        else:
            self._table.apply("_0.__exit__(None, None, None)", value)


def _locals_of(scope: Scope) -> Names:
    names: Names = {}
    for name, cell in zip(scope.__code__.co_freevars, scope.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            names[name] = cell.cell_contents
    return names


def _defines(piece: ExamplePiece) -> bool:
    """Whether it defines a function or a class, whose code may run at any later time."""
    lazy = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
    return any(isinstance(node, lazy) for node in ast.walk(piece.node))


def _is_view(value: Any, others: Mapping[Any, Any]) -> bool:
    """Whether it is an array that shares another's memory, which a pickle would forget."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(value, numpy.ndarray):
        return False
    arrays = (each for each in others.values() if isinstance(each, numpy.ndarray))
    return any(each is not value and numpy.may_share_memory(value, each) for each in arrays)


def _is_data(value: Any) -> bool:
    return isinstance(value, Handle) or not (callable(value) or type(value) is type(sys))
