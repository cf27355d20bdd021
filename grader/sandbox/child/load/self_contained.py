"""Proving that code can change nothing outside its own module, so that a child can be used again.

Such code can't tell a new module from a new process. Whatever is not listed here is in doubt, and
keeps a process for each check. The argument has three parts:

1. It reaches only *frozen* objects of Python's, whose attributes can't be set. A library's other
   functions and classes may be called, or named in an annotation, but are never held as values.
2. No listed function changes lasting state, but for `random`'s seed and the caches of `re` and
   `typing`, which a renewal resets. No attribute that it may name leads to a frame, a module, or
   anything of a library's that can be changed.
3. Once its module is dropped none of it runs again, because it has no finalizer.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from types import BuiltinFunctionType, ModuleType

from grader.pysource import name_bound_by

_WHOLE_LIBRARIES = "math", "cmath", "itertools", "heapq", "bisect"
_LIBRARIES = {
    "__future__": "annotations",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": "Callable Iterable Iterator Mapping Sequence",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass",
    "datetime": "date datetime time timedelta",
    "fractions": "Fraction",
    # Not `total_ordering`, which puts the library's own functions into a class.
    "functools": "cache cmp_to_key lru_cache partial reduce",
    "json": "dumps loads",
    "operator": "add and_ eq floordiv ge gt itemgetter le lt mod mul ne neg or_ sub truediv xor",
    "random": "Random choice choices gauss randint random randrange sample seed shuffle uniform",
    "re": "compile escape findall finditer fullmatch match search split sub",
    "statistics": "fmean mean median mode pstdev pvariance stdev variance",
    "string": "ascii_letters ascii_lowercase ascii_uppercase digits punctuation whitespace",
    "sys": "maxsize",
    "typing": "Any Callable Dict Iterable List NamedTuple Optional Sequence Set Tuple Union",
}
_BUILTINS = """Ellipsis NotImplemented abs all any ascii bin bool bytearray bytes callable chr
classmethod complex dict dir divmod enumerate filter float format frozenset hasattr hash hex id
input int isinstance issubclass iter len list map max min next object oct ord pow print property
range repr reversed round set slice sorted staticmethod str sum super tuple zip"""
# Special methods that Python never calls with an operand, and some harmless special names.
_SPECIAL = re.compile(
    "__(init|post_init|repr|str|len|iter|next|hash|bool|call|neg|abs|name|slots|all|author)__"
)
_OPERATORS = re.compile(
    "__(eq|ne|[lg][te]|contains|(get|set|del)item|[ri]?(add|sub|mul|truediv|floordiv|mod|pow))__"
)
# `obj` is an AttributeError's object, and a format can read any attribute. Every `cache_info()`
# has the same dict as its `_field_defaults`.
_CLOSED_ATTRIBUTES = re.compile("mro|register|obj|format(_map)?|_field_defaults|(gi|cr|ag|tb|f)_.*")
_FIELD_WITH_A_PATH = re.compile(r"\{[^{}:]*[.\[]")
_SYNTAX = """Module FunctionDef ClassDef Return Delete Assign AugAssign AnnAssign For While If Match
Raise Try Assert Import ImportFrom Global Nonlocal Expr Pass Break Continue BoolOp NamedExpr BinOp
UnaryOp Lambda IfExp Dict Set ListComp SetComp DictComp GeneratorExp Yield YieldFrom Compare Call
FormattedValue JoinedStr Constant Attribute Subscript Starred Name List Tuple Slice comprehension
ExceptHandler arguments arg keyword alias match_case"""
_NODES = {getattr(ast, name) for name in _SYNTAX.split()} | {*ast.pattern.__subclasses__()}
_SIGNS = ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop
_IMMUTABLE_TYPE = 1 << 8  # among a class's flags


def _is_frozen(value: object) -> bool:
    if isinstance(value, type):
        return bool(value.__flags__ & _IMMUTABLE_TYPE)
    return type(value) in (BuiltinFunctionType, int, float, complex, str)


_CLOSED_BUILTINS = {"exit", "quit", "help", "copyright", "credits", "license"} | {
    name
    for name, value in vars(builtins).items()
    if not (isinstance(value, type) and issubclass(value, BaseException) and _is_frozen(value))
} - {*_BUILTINS.split()}


class _InDoubt(Exception):
    """The code does something that is not known to be harmless."""


def is_self_contained(statements: list[ast.stmt]) -> bool:
    """Return whether these statements, of provided.py and the student's file, are proved so."""
    try:
        _Proof(list(_walk(statements))).complete()
    except _InDoubt:
        return False
    return True


def is_open_attribute(name: str) -> bool:
    """Return whether an attribute of this name is known to lead nowhere outside the module."""
    if name.startswith("__") and name.endswith("__"):
        return bool(_SPECIAL.fullmatch(name) or _OPERATORS.fullmatch(name))
    return not _CLOSED_ATTRIBUTES.fullmatch(name)


def _require(condition: object) -> None:
    if not condition:
        raise _InDoubt


def _walk(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield each node before its children, but none that only a main program would run."""
    waiting = [each for each in statements if not _is_main_guard(each)]
    for node in waiting:
        if not isinstance(node, _SIGNS):
            yield node
            waiting += ast.iter_child_nodes(node)


def _is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return not node.orelse
    return False


def _member(module: str, name: str) -> object:
    is_listed = name in _LIBRARIES.get(module, "").split()
    _require(is_listed or (module in _WHOLE_LIBRARIES and not name.startswith("_")))
    return getattr(import_module(module), name, None)


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, object]]:
    """Yield each name that an import binds to a library's object, with that object."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            if alias.name != "provided":
                _require(alias.name in (*_LIBRARIES, *_WHOLE_LIBRARIES) and "." not in alias.name)
                yield alias.asname or alias.name, import_module(alias.name)
        elif node.level or not node.module:
            raise _InDoubt
        elif alias.name == "*" and node.module in _WHOLE_LIBRARIES:
            names = [name for name in dir(import_module(node.module)) if name[0] != "_"]
            yield from ((name, _member(node.module, name)) for name in names)
        elif node.module != "provided":
            yield alias.asname or alias.name, _member(node.module, alias.name)


class _Proof:
    """The check of every node. It ignores scopes, so a name has one meaning in both files."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self._nodes = nodes
        self._guarded: dict[str, object] = {}  # the imported objects that are not frozen
        self._own: set[str] = set()  # every name that is bound, other than to a library's object
        self._harmless: set[ast.AST] = set()  # the places where a guarded object may stand
        for node in nodes:
            _require(type(node) in _NODES)
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)
            elif not isinstance(node, ast.alias) and (name := _name_bound_by(node)):
                self._own.add(name)
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        self._has_operators = any(map(_OPERATORS.fullmatch, self._own | attributes))
        self._has_iterators = "__next__" in self._own | attributes

    def complete(self) -> None:
        """Raise _InDoubt at the first thing that is not allowed."""
        _require(self._own.isdisjoint(self._guarded) and "__name__" not in self._own)
        _require(vars(builtins).keys().isdisjoint(self._guarded))  # the import may never run
        _require(not any(name.startswith("_") for name in self._guarded))  # `__x` may be `_A__x`
        _require(not self._may_depend_on_addresses())
        _require(all(is_open_attribute(name) for name in self._own if name.startswith("__")))
        for node in self._nodes:
            if isinstance(node, ast.Name):
                self._check_name(node)
            elif isinstance(node, ast.Attribute):
                self._check_attribute(node)
            elif not isinstance(node, ast.Constant):
                self._check_other(node)

    def _may_depend_on_addresses(self) -> bool:
        """Return whether it may ask for an address, or hash its own objects by theirs.

        Addresses differ in a used child, and so does the order of a set of such objects.
        """
        has_classes = any(isinstance(node, ast.ClassDef) for node in self._nodes)
        for node in self._nodes:
            match node:
                case ast.Call(ast.Name("id")):
                    return True
                case ast.Name("id") if "id" not in self._own:
                    return True
            if has_classes and _may_hash(node):
                return True
        return False

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, value in _imported(node):
            _require(not name.startswith("__"))
            if _is_frozen(value):
                self._own.add(name)
            else:
                _require(self._guarded.setdefault(name, value) is value)
        if isinstance(node, ast.ImportFrom) and node.module == "provided":
            self._own.update(alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.Import):
            self._own.update(alias.asname or "" for alias in node.names if alias.name == "provided")

    def _check_name(self, node: ast.Name) -> None:
        name = node.id
        if name in self._guarded or name == "type":
            _require(node in self._harmless)
        elif name.startswith("__"):
            _require(is_open_attribute(name))
        else:
            _require(name not in _CLOSED_BUILTINS)

    def _check_attribute(self, node: ast.Attribute) -> None:
        match node:
            case ast.Attribute(ast.Name(name), attr) if isinstance(
                module := self._guarded.get(name), ModuleType
            ):
                _require(isinstance(node.ctx, ast.Load))
                _require(_is_frozen(_member(module.__name__, attr)) or node in self._harmless)
                self._harmless.add(node.value)
            case ast.Attribute(ast.Constant(str(text)), "format"):
                _require(not _FIELD_WITH_A_PATH.search(text))
            case ast.Attribute(ast.Call(ast.Name("type") as kind, [_]), "__name__", ast.Load()):
                self._harmless.add(kind)
            case _:
                self._check_attribute_name(node.attr)

    def _check_attribute_name(self, name: str) -> None:
        # Under a guarded name, it may be the import in provided.py or in a class.
        _require(is_open_attribute(name) and name not in self._guarded)

    def _check_other(self, node: ast.AST) -> None:
        match node:
            case ast.Call(ast.Name("type")):
                _require(not any(isinstance(each, ast.Starred) for each in node.args))
            case ast.Call(function):
                self._allow([function])
            case ast.Compare(left, signs, others):
                if not self._has_operators or all(isinstance(s, ast.Is | ast.IsNot) for s in signs):
                    self._harmless.update(map(_type_asked_by, (left, *others)))
            case ast.FunctionDef():
                self._allow(node.decorator_list)
                self._allow_annotation(node.returns)
            case ast.arg(annotation=annotation) | ast.AnnAssign(annotation=annotation):
                self._allow_annotation(annotation)
            case ast.ClassDef():
                _require(not node.keywords)
                self._allow(node.decorator_list)
                self._allow(base for base in node.bases if self._is_named_tuple(base))
            case ast.Try():  # a generator that is dropped in there would run its handlers
                inside = ast.walk(node)
                _require(not any(isinstance(each, ast.Yield | ast.YieldFrom) for each in inside))
            case ast.YieldFrom():  # and one that is dropped here calls its iterator's `close`
                _require(not self._has_iterators)
            case ast.MatchClass(kwd_attrs=names):
                for name in names:
                    self._check_attribute_name(name)
            case ast.ImportFrom("provided", names):
                for alias in names:
                    self._check_attribute_name(alias.name)

    def _allow(self, places: Iterable[ast.expr]) -> None:
        """Let a library's function or class stand in these places. `type` may not."""
        self._harmless.update(each for each in places if getattr(each, "id", "") != "type")

    def _allow_annotation(self, node: ast.expr | None) -> None:
        """Let libraries' names stand in an annotation, where no code of the student's gets them."""
        if node:
            self._allow([node])
        if isinstance(node, ast.Subscript):
            self._allow([node.value])
            name = getattr(node.value, "id", "")
            is_pythons = name in ("list", "dict", "tuple", "set") and name not in self._own
            if (is_pythons or name in self._guarded) and not self._has_operators:
                for item in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
                    self._allow_annotation(item)

    def _is_named_tuple(self, base: ast.expr) -> bool:
        return self._guarded.get(getattr(base, "id", "")) is _member("typing", "NamedTuple")


def _may_hash(node: ast.AST) -> bool:
    """Return whether a node gives a hash or makes a set, as `a.keys() & b` does too."""
    match node:
        case ast.Set() | ast.SetComp() | ast.Name("set" | "frozenset" | "hash"):
            return True
        case ast.BinOp(left, _, right):
            calls = [side.func for side in (left, right) if isinstance(side, ast.Call)]
            return any(getattr(each, "attr", "") in ("keys", "items") for each in calls)
    return False


def _name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.arg):
        return node.arg
    return node.name if isinstance(node, ast.ExceptHandler) else name_bound_by(node)


def _type_asked_by(node: ast.expr) -> ast.expr:
    """Return the `type` in `type(x)`, or else a node that stands nowhere."""
    match node:
        case ast.Call(ast.Name("type") as kind, [_]):
            return kind
    return ast.Constant(None)
