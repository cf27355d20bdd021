"""Turning an example into code that calls the evaluator for each piece and each comparison.

`assert abs(mean - 3.5) < 0.1` becomes, in outline:

    assert compare("_0 < _1", step("_0(_1)", abs, step("_0 - _1", piece("mean"), 3.5)), 0.1)

Python itself runs the loops, branches and functions around them. Each piece comes with a lambda
that names its variables, whose closure then holds the values of the local ones.
"""

import ast
from copy import copy
from typing import Any

from grader.checks.doctests.holding_back.comparing import Operator
from grader.checks.doctests.holding_back.judgements import (
    Judgements,
    last_name,
    measures,
    names_in,
)
from grader.checks.doctests.holding_back.pieces import ExamplePiece
from grader.pysource import Comprehension, walk_scope

EVALUATOR, TABLE = "__evaluator__", "__table__"
_TEMPORARY = "__held__"
# These only walk through their arguments or ask for their truth, which handles allow.
_TAKE_HANDLES = {"all", "any", "bool", "enumerate", "next", "print", "zip"}
_TAKE_LAMBDAS = {"map", "filter"}
_LEAVES = ast.Return | ast.Break | ast.Continue


class Rewriter:
    """Rewrites the examples of one doctest. Their code finds its constants in `table`."""

    def __init__(self, judgements: Judgements) -> None:
        self._judgements = judgements
        self.table: list[ExamplePiece | Operator] = []
        self._is_at_prompt, self._near = True, False

    def example(self, statements: list[ast.stmt], near: bool) -> ast.Module:
        """Return an example's code."""
        self._near = near
        code = [new for statement in statements for new in self._outermost(statement)]
        return ast.fix_missing_locations(ast.Module(code, []))

    # Statements

    def _outermost(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, ast.Expr) and not self._judgements.within(node, self._near):
            return self._whole(node, is_sent=names_in(node).isdisjoint(self._judgements.variables))
        return self._statement(node)

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [new for statement in statements for new in self._statement(statement)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        judgements, near = self._judgements, self._near and self._is_at_prompt
        leaves = any(isinstance(each, _LEAVES) for each in walk_scope(node))
        if not (judgements.can_split(node) or isinstance(node, _LEAVES)):
            return self._whole(node)
        new: Any = copy(node)
        match node:
            case ast.Expr(value):
                new.value = self._value(value, near)
                new.value = _call("show", new.value) if self._is_at_prompt else new.value
            case ast.Assert(test, message):
                new.test, new.msg = self._value(test), message and self._message(message)
            case ast.Return(value):
                new.value = value and self._stored(value)
            case ast.Break() | ast.Continue():
                pass
            case ast.FunctionDef() | ast.Assign([ast.Name()], ast.Lambda()):
                return self._definition(node)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                if value is None:
                    return [ast.Pass()]
                is_answer = judgements.is_compared(name)
                return [_assign(name, self._stored(value, is_answer))]
            case _ if not (leaves or judgements.within(node)):
                return self._whole(node)
            case ast.Assign(value=ast.expr() as value) | ast.AugAssign(value=value):
                new.value = _name(_TEMPORARY)
                return [_assign(_TEMPORARY, self._stored(value)), *self._whole(new)]
            case _:
                self._rewrite_compound(new)
        return [new]

    def _rewrite_compound(self, node: ast.stmt) -> None:
        match node:
            case ast.For():
                node.iter = self._iterable(node.iter)
            case ast.If() | ast.While():
                node.test = self._value(node.test)
            case ast.With(items):
                managers = [_call("manager", self._value(item.context_expr)) for item in items]
                node.items = list(map(ast.withitem, managers, (i.optional_vars for i in items)))
            case ast.Try(handlers=handlers):
                node.handlers = list(map(self._handler, handlers))
        for field in ("body", "orelse", "finalbody"):
            if hasattr(node, field):
                setattr(node, field, self._block(getattr(node, field)))

    def _handler(self, handler: ast.ExceptHandler) -> ast.ExceptHandler:
        kinds = self._value(handler.type or _name("BaseException"))
        body = self._block(handler.body)
        if name := handler.name:
            body.insert(0, _assign(name, _call("caught", _name(name))))
        return ast.ExceptHandler(_call("catching", kinds), name, body)

    def _whole(self, node: ast.stmt, is_sent: bool = False) -> list[ast.stmt]:
        """Run a statement as one piece. In a function, its new variables are then taken over."""
        piece = ExamplePiece(node, self._is_at_prompt, is_sent=is_sent)
        run = self._use("statement", piece)
        if self._is_at_prompt:
            return [ast.Expr(run)]
        takes = (f"if {n!r} in {_TEMPORARY}: {n} = {_TEMPORARY}[{n!r}]" for n in piece.binds)
        return [_assign(_TEMPORARY, run), *ast.parse("\n".join(takes)).body]

    def _definition(self, node: ast.stmt) -> list[ast.stmt]:
        """Define a function twice: as it is, and in pieces, for calls that involve the student."""
        piece = ExamplePiece(node, self._is_at_prompt)
        outside, self._is_at_prompt = self._is_at_prompt, False
        split: Any = _without_annotations(node)
        if isinstance(split, ast.FunctionDef):
            name, split.body = split.name, self._block(split.body)
        else:
            name, split.value = split.targets[0].id, self._lambda(split.value)
        self._is_at_prompt = outside
        noted = self._use("define", piece, _name(name), _name(_TEMPORARY))
        return [
            split,
            _assign(_TEMPORARY, _name(name)),
            _without_annotations(node),
            ast.Expr(noted),
        ]

    # Expressions

    def _value(self, node: ast.expr, near: bool = False, is_formula: bool = False) -> ast.expr:
        if isinstance(node, ast.Constant):
            return node
        if isinstance(node, ast.Starred):
            return ast.Starred(self._iterable(node.value), ast.Load())
        if self._judgements.within(node, near):
            return self._split(node, near)
        if _is_display(node) and not self._is_literal(node):
            return self._display(node)
        return self._use(
            "piece", ExamplePiece(node, is_formula=is_formula or self._calls_own(node))
        )

    def _stored(self, node: ast.expr, is_formula: bool = False) -> ast.expr:
        if self._judgements.within(node) or isinstance(node, ast.Constant | ast.Starred):
            return self._value(node)
        if _is_display(node) and not self._is_literal(node):
            return self._display(node)
        is_formula |= self._calls_own(node)
        return self._use("piece", ExamplePiece(node, is_stored=True, is_formula=is_formula))

    def _is_literal(self, node: ast.expr) -> bool:
        return names_in(node) <= self._judgements.known and not ExamplePiece(node).needs_the_child

    def _calls_own(self, node: ast.expr) -> bool:
        return any(map(self._judgements.is_own_function, ast.walk(node)))

    def _display(self, node: ast.expr) -> ast.expr:
        """Build a list here, so that in `[(f(1), 2)]` the child sees only `f(1)`."""
        new: Any = copy(node)
        field = "values" if isinstance(node, ast.Dict) else "elts"
        setattr(new, field, list(map(self._stored, getattr(node, field))))
        return new  # type: ignore[no-any-return]

    def _iterable(self, node: ast.expr) -> ast.expr:
        """Pair values up here, so that in `zip(xs, [1, 2])` the child sees only `xs`."""
        match node:
            case ast.Call(ast.Name("zip" | "enumerate") as function) as call:
                if self._judgements.is_known(function):
                    return self._native_call(call, function, list(map(self._iterable, call.args)))
            case ast.Call(ast.Attribute(ast.Name() as owner, "items" | "values" as view), [], []):
                return _call("view", self._value(owner), ast.Constant(view))
        has_lambda = any(isinstance(each, ast.Lambda) for each in ast.walk(node))
        return _call("current", self._stored(node) if has_lambda else self._value(node))

    def _message(self, node: ast.expr) -> ast.expr:
        """Put an assertion's message together here, since it may quote the answer."""
        match node:
            case ast.JoinedStr():
                return self._split(node, near=False)
            case ast.BinOp(left, operator, right):
                template = ast.BinOp(_slot(0), operator, _slot(1))
                return self._step(template, [self._message(left), self._message(right)])
            case ast.Call(ast.Attribute(ast.Constant(), "format") as function) as call:
                return self._native_call(call, function, list(map(self._value, call.args)))
        return self._value(node)

    def _split(self, node: ast.expr, near: bool) -> ast.expr:
        new: Any = copy(node)
        match node:
            case ast.Compare():
                return self._comparison(node)
            case ast.Call():
                return self._call(node, near)
            case ast.BinOp(left, operator, right):
                compares = self._judgements.compares(node, near)
                operands = self._operands([left, right], near, compares)
                return self._step(ast.BinOp(_slot(0), operator, _slot(1)), operands, compares)
            case ast.UnaryOp(ast.Not(), operand):
                new.operand = self._value(operand, near=True)
            case ast.UnaryOp(operator, operand):
                return self._step(ast.UnaryOp(operator, _slot(0)), [self._value(operand, near)])
            case ast.Attribute(owner, name):
                return self._step(ast.Attribute(_slot(0), name), [self._value(owner, near)])
            case ast.Subscript(owner, index):
                key = ast.Subscript(_name(EVALUATOR), self._index(index), ast.Load())
                return self._step(
                    ast.Subscript(_slot(0), _slot(1)), [self._value(owner, near), key]
                )
            case ast.BoolOp(_, values):
                new.values = [self._value(value, near) for value in values]
            case ast.IfExp(test, body, otherwise):
                new.test, new.body, new.orelse = map(self._value, (test, body, otherwise))
            case ast.List(items) | ast.Tuple(items):
                new.elts = [self._value(item, near) for item in items]
            case ast.Set(items):
                return self._step_of("{*_0}", self._split(ast.List(items, ast.Load()), near))
            case ast.Dict(keys, values):
                new.keys = [key and self._step_of("_0", self._value(key)) for key in keys]
                new.values = list(map(self._value, values))
            case ast.JoinedStr(parts):
                new.values = [
                    p if isinstance(p, ast.Constant) else self._split(p, near) for p in parts
                ]
            case ast.FormattedValue(value, _, form):
                new.value, new.format_spec = self._value(value), form and self._split(form, near)
            case _:
                assert isinstance(node, Comprehension)
                return self._comprehension(node, near)
        return new  # type: ignore[no-any-return]

    def _index(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Slice(lower, upper, step):
                bounds = (b and self._step_of("_0", self._value(b)) for b in (lower, upper, step))
                return ast.Slice(*bounds)
            case ast.Tuple(items):
                return ast.Tuple(list(map(self._index, items)), ast.Load())
        return self._value(node)

    def _comprehension(self, node: Comprehension, near: bool) -> ast.expr:
        loops = [
            ast.comprehension(
                each.target, self._iterable(each.iter), [*map(self._value, each.ifs)], 0
            )
            for each in node.generators
        ]
        if isinstance(node, ast.DictComp):
            key = self._step_of("_0", self._value(node.key))
            return ast.DictComp(key, self._value(node.value, near), loops)
        item = self._value(node.elt, near)
        if isinstance(node, ast.SetComp):
            return self._step_of("{*_0}", ast.ListComp(item, loops))
        return type(node)(item, loops)

    def _comparison(self, node: ast.Compare) -> ast.expr:
        operands = self._operands([node.left, *node.comparators], measures(node), compares=True)
        steps = [
            self._entry(Operator(ast.Compare(_slot(0), [each], [_slot(1)]), compares=True))
            for each in node.ops
        ]
        return _call("compare", ast.List(steps, ast.Load()), *map(_thunk, operands))

    def _operands(self, nodes: list[ast.expr], near: bool, compares: bool) -> list[ast.expr]:
        """Rewrite operands. If none is written out, one of them may work the answer out."""
        known = self._judgements.known
        is_formula = compares and not any(names_in(node) <= known for node in nodes)
        return [self._value(node, near, is_formula) for node in nodes]

    def _call(self, call: ast.Call, near: bool) -> ast.expr:
        judgements, function = self._judgements, call.func
        near |= measures(call)
        compares = judgements.compares(call, near)
        name = last_name(function) if judgements.is_known(function) else ""
        if judgements.is_own_function(function):
            own = _call("function", self._value(function))
            return self._native_call(call, own, list(map(self._stored, call.args)))
        if isinstance(function, ast.Name) and name in _TAKE_HANDLES:
            return self._native_call(call, function, [self._value(a, near) for a in call.args])
        if isinstance(function, ast.Name) and name in _TAKE_LAMBDAS:
            first, *others = call.args
            if isinstance(first, ast.Lambda):
                arguments = [self._lambda(first), *map(self._iterable, others)]
                return self._native_call(call, function, arguments)
        given = [getattr(a, "value", a) if isinstance(a, ast.Starred) else a for a in call.args]
        template = ast.Call(
            _slot(0),
            [
                ast.Starred(_slot(at)) if isinstance(argument, ast.Starred) else _slot(at)
                for at, argument in enumerate(call.args, 1)
            ],
            [ast.keyword(k.arg, _slot(at)) for at, k in enumerate(call.keywords, 1 + len(given))],
        )
        if isinstance(function, ast.Attribute) and not name:
            template.func, operands = self._method(function, given, near, compares)
        else:
            operands = [self._value(function), *self._operands(given, near, compares)]
        operands += [self._value(keyword.value) for keyword in call.keywords]
        changes = last_name(function) in ("append", "add", "extend") and not name
        return _call("step", self._entry(Operator(template, compares, changes)), *operands)

    def _method(
        self, method: ast.Attribute, given: list[ast.expr], near: bool, compares: bool
    ) -> tuple[ast.expr, list[ast.expr]]:
        """Return a method's template, and the operands of its call."""
        owner, slot = method.value, _slot(0)
        if isinstance(owner, ast.Attribute) and owner.attr in ("str", "dt", "cat"):
            slot = ast.Attribute(slot, owner.attr)  # one of pandas' accessors
            owner = owner.value
        return ast.Attribute(slot, method.attr), self._operands([owner, *given], near, compares)

    def _native_call(self, call: ast.Call, function: ast.expr, args: list[ast.expr]) -> ast.expr:
        keywords = [
            ast.keyword(
                k.arg, self._stored(k.value) if k.arg else self._step_of("_0", self._value(k.value))
            )
            for k in call.keywords
        ]
        return ast.Call(function, args, keywords)

    def _lambda(self, node: ast.Lambda) -> ast.Lambda:
        return ast.Lambda(node.args, self._stored(node.body))

    def _step(
        self, template: ast.expr, operands: list[ast.expr], compares: bool = False
    ) -> ast.expr:
        return _call("step", self._entry(Operator(template, compares)), *operands)

    def _step_of(self, template: str, operand: ast.expr) -> ast.expr:
        return self._step(ast.parse(template, mode="eval").body, [operand])

    def _use(self, method: str, piece: ExamplePiece, *more: ast.expr) -> ast.expr:
        names = [_name(name) for name in piece.reads if name not in ("None", "True", "False")]
        return _call(method, self._entry(piece), _thunk(ast.Tuple(names, ast.Load())), *more)

    def _entry(self, entry: ExamplePiece | Operator) -> ast.expr:
        self.table.append(entry)
        return ast.Subscript(_name(TABLE), ast.Constant(len(self.table) - 1), ast.Load())


def _is_display(node: ast.expr) -> bool:
    if isinstance(node, ast.Dict):
        return all(isinstance(key, ast.Constant) for key in node.keys)
    return isinstance(node, ast.List | ast.Tuple)


def _without_annotations(definition: ast.stmt) -> ast.stmt:
    """Return a copy of a definition without the types, which may be classes of the student's."""
    bare = ast.parse(ast.unparse(definition)).body[0]
    if isinstance(bare, ast.FunctionDef):
        bare.returns = None
        for node in ast.walk(bare.args):
            if isinstance(node, ast.arg):
                node.annotation = None
    return bare


def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _slot(number: int) -> ast.expr:
    return _name(f"_{number}")


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _call(method: str, *args: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(_name(EVALUATOR), method, ast.Load()), list(args), [])


def _thunk(value: ast.expr) -> ast.expr:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), value)
