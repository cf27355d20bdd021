"""Which parts of an example judge a result.

A *judgement* is an `assert`, a comparison, or a call that compares. One that is part of an
argument of the student's code, or of an index, is only an input.
"""

import ast
import re
from collections.abc import Iterator

from grader.checks.doctests.entry import Example
from grader.checks.doctests.holding_back.vocabulary import (
    BUILTINS,
    COMPARING_FUNCTION,
    READS_ANY_NAME,
    Vocabulary,
    library_imports,
)
from grader.pysource import name_bound_by, walk_scope

# Of texts, sets, arrays and frames. A student's class may have a `contains`, which takes an input.
_COMPARING_METHOD = re.compile(
    r"equals|compare|eq|ne|lt|le|gt|ge|isin|between|startswith|endswith|match|fullmatch"
    r"|issubset|issuperset|isdisjoint|(symmetric_)?difference|__(eq|ne|contains)__"
)
_MEASURES = ast.Sub | ast.Add | ast.Div | ast.BitXor
_ORDERS = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_NO_DIFFERENCE = re.compile(r"(np\.\w+\()?(-?0(\.0*)?|set\(\)|\[\])\)?")
_TAKE_FUNCTIONS = {"map", "filter"}
_CANT_BE_SPLIT = ast.NamedExpr | ast.Global | ast.Nonlocal | ast.Await
_SPLITTABLE = (
    *(ast.Expr, ast.Assert, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return),
    *(ast.For, ast.While, ast.If, ast.Try, ast.With, ast.FunctionDef),
)


class Judgements:
    """Finds the judgements in the examples of one doctest.

    `near` says of a node that its value is held to be small, as in `x - 3.5 < 0.1`. Arithmetic
    there is a comparison too.
    """

    def __init__(self, examples: list[Example], vocabulary: Vocabulary) -> None:
        self._examples = examples
        nodes = [node for example in examples for node in example.nodes]
        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        imported = {name for node in imports for name in library_imports(node)}
        lines = [*vocabulary.imports.values(), *map(ast.unparse, imports)]
        self._real_names = {new: old for old, new in re.findall(r"(\w+) as (\w+)", str(lines))}
        assigned = {name for node in nodes if (name := name_bound_by(node))} - imported
        # otter's test functions take `np` as a parameter.
        parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        known = (BUILTINS - {*vocabulary.redefined} - parameters) | {*vocabulary.imports}
        self.known = (known - assigned) | imported  # built-ins and libraries
        self.variables = (assigned | parameters | {"_"}) - self.known
        self._functions = dict(_functions_in(nodes))
        self._judging_functions: set[str] = set()
        while more := [name for name in self._functions if self._is_newly_judging(name)]:
            self._judging_functions.update(more)
        read = {name for example in examples for name in example.names}
        self.students = read - self.known - self.variables

    def _is_newly_judging(self, name: str) -> bool:
        function = self._functions[name]
        body = function.body if isinstance(function, ast.Lambda) else function
        return name not in self._judging_functions and self.within(body)

    @property
    def holds_back(self) -> bool:
        """Whether any of the examples has a judgement."""
        return any(self.within(node, is_near(each)) for each, node in self._statements())

    def within(self, node: ast.AST, near: bool = False) -> bool:
        """Whether a statement or an expression holds a judgement."""
        match node:
            case ast.Assert():
                return True
            case ast.Compare(comparators=[ast.Call(ast.Name(name))]) if name in READS_ANY_NAME:
                return False  # `'mean' in vars()` names a variable, and gives no answer away
            case ast.Compare() | ast.Call() | ast.BinOp() if self.compares(node, near):
                return True
            case ast.Call():
                return self._within_call(node, near)
            case ast.Attribute(owner) | ast.Subscript(owner):
                return self.within(owner, near)
            case ast.Assign([ast.Name()], ast.Lambda(body=body)):
                return self.within(body)
            case ast.Lambda():
                return False
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef() if not is_plain(node):
                return any(map(asserts, ast.walk(node)))
        return any(self.within(child, near) for child in ast.iter_child_nodes(node))

    def _within_call(self, call: ast.Call, near: bool) -> bool:
        function, arguments = call.func, [*call.args, *(each.value for each in call.keywords)]
        if self.is_known(function):
            if last_name(function) in _TAKE_FUNCTIONS:
                arguments = [a.body if isinstance(a, ast.Lambda) else a for a in arguments]
            near |= measures(call)
        elif self._leads_to_judgement(function, near):
            return True
        elif not (self.is_own_function(function) or self._is_own_method(function)):
            return False
        return any(self.within(argument, near) for argument in arguments)

    def _leads_to_judgement(self, function: ast.expr, near: bool) -> bool:
        if isinstance(function, ast.Attribute):  # as in `(xs == ys).all()`
            return self.within(function.value, near)
        return isinstance(function, ast.Name) and function.id in self._judging_functions

    def compares(self, node: ast.expr, near: bool) -> bool:
        """Whether the node itself is a judgement."""
        match node:
            case ast.BinOp(op=operator):
                return near and isinstance(operator, _MEASURES)
            case ast.Call(function) if self.is_known(function):
                name = last_name(function)
                return bool(COMPARING_FUNCTION.fullmatch(self._real_names.get(name, name)))
            case ast.Call(ast.Attribute(attr=method), [_, *_]):
                return bool(_COMPARING_METHOD.fullmatch(method))
        return isinstance(node, ast.Compare)

    def is_known(self, function: ast.expr) -> bool:
        """Whether it is a built-in, or a dotted name in a library."""
        while isinstance(function, ast.Attribute):
            function = function.value
        return isinstance(function, ast.Name) and function.id in self.known

    def is_own_function(self, node: ast.AST) -> bool:
        """Whether it names a function that the examples define."""
        return isinstance(node, ast.Name) and node.id in self._functions

    def _is_own_method(self, function: ast.expr) -> bool:
        match function:
            case ast.Attribute(ast.Name(owner), "append" | "add" | "extend"):
                return owner in self.variables
        return False

    def is_compared(self, name: str) -> bool:
        """Whether a variable stands anywhere in a judgement."""
        nodes = (node for example in self._examples for node in example.nodes)
        comparisons = (n for n in nodes if isinstance(n, ast.expr) and self.compares(n, False))
        return any(name in names_in(comparison) for comparison in comparisons)

    def can_split(self, statement: ast.stmt) -> bool:
        """Whether a statement can run here, with its pieces in the child."""
        if any(isinstance(node, _CANT_BE_SPLIT) for node in ast.walk(statement)):
            return False
        if isinstance(statement, ast.FunctionDef):
            return is_plain(statement) and names_in(statement.args, True) <= self.known
        return isinstance(statement, _SPLITTABLE)

    def _statements(self) -> Iterator[tuple[Example, ast.stmt]]:
        for example in self._examples:
            yield from ((example, statement) for statement in example.statements)


def is_near(example: Example) -> bool:
    """Whether an example should show that there is no difference, as `x - 3.5` may."""
    return bool(_NO_DIFFERENCE.fullmatch(example.want.strip()))


def measures(node: ast.expr) -> bool:
    """Whether a comparison or a call asks how near to nothing its operands are."""
    match node:
        case ast.Compare(left, operators, others):
            is_order = any(isinstance(operator, _ORDERS) for operator in operators)
            return is_order or any(
                _NO_DIFFERENCE.fullmatch(ast.unparse(n)) for n in (left, *others)
            )
        case ast.Call(function, arguments):
            is_nought = any(_NO_DIFFERENCE.fullmatch(ast.unparse(n)) for n in arguments[1:2])
            return is_nought or last_name(function) in ("abs", "fabs", "absolute", "norm")
    return False


def is_plain(definition: ast.stmt) -> bool:
    """Whether it defines a function that has no decorator, and is no generator or coroutine."""
    if not isinstance(definition, ast.FunctionDef) or definition.decorator_list:
        return False
    inside = (node for statement in definition.body for node in walk_scope(statement))
    return not any(isinstance(node, ast.Yield | ast.YieldFrom) for node in inside)


def names_in(node: ast.AST, defaults_only: bool = False) -> set[str]:
    """Return every variable that stands in a node, or in the defaults of some parameters."""
    if defaults_only and isinstance(node, ast.arguments):
        return set().union(*map(names_in, filter(None, [*node.defaults, *node.kw_defaults])))
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def last_name(function: ast.expr) -> str:
    """Return `isclose` for `np.isclose`."""
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _functions_in(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.FunctionDef | ast.Lambda]]:
    methods = {id(each) for n in nodes if isinstance(n, ast.ClassDef) for each in n.body}
    for node in nodes:
        match node:
            case ast.FunctionDef(name) if id(node) not in methods:
                yield name, node
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                yield name, function


def asserts(node: ast.AST) -> bool:
    """Whether it is an `assert`, or a call such as `assertEqual`."""
    is_call = isinstance(node, ast.Call) and last_name(node.func).startswith("assert")
    return is_call or isinstance(node, ast.Assert)
