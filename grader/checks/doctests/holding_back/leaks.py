"""Finding, from their source, the hidden examples whose answers can't be held back."""

import ast
import re
from collections.abc import Collection, Iterator

from grader.checks.doctests.entry import Example
from grader.checks.doctests.holding_back.judgements import Judgements, asserts, last_name, names_in
from grader.checks.doctests.holding_back.vocabulary import CLASS_NAME, Vocabulary
from grader.pysource import bound_names
from grader.text import printable

Leak = tuple[int, str]  # an example's index, and what it does, with the remedy

_SOUNDS_LIKE_COMPARING = re.compile(r"close|equal|same|approx|assert|compare", re.IGNORECASE)
_VERDICT = re.compile(r"((np\.)?(True|False)_?)?")


def leaks_in(
    examples: list[Example], vocabulary: Vocabulary, hidden_modules: Collection[str]
) -> list[Leak]:
    """Return the examples whose answers the child will see, whoever's code it runs."""
    judgements, found = Judgements(examples, vocabulary), list[Leak]()
    for at, example in enumerate(examples):
        is_verdict = bool(_VERDICT.fullmatch(example.want.strip()))
        for node in example.nodes:
            found += [(at, why) for why in _imported(judgements, node, hidden_modules)]
            found += [(at, why) for why in _compared(judgements, node) if is_verdict]
    return found


def describe(name: str, examples: list[Example], leak: Leak) -> str:
    """Return the warning about a hidden case."""
    at, why = leak
    line = printable(examples[at].source.partition("\n")[0], 80)
    return f'Students\' code can read the answer of the hidden case "{name}": `{line}` {why}.'


def _imported(judgements: Judgements, node: ast.AST, modules: Collection[str]) -> Iterator[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            module = getattr(node, "module", None) or alias.name
            is_compared = alias.name == "*" or any(map(judgements.is_compared, bound_names(alias)))
            if module in modules and is_compared:
                yield f"needs {module}.py. Write what is expected in the case itself"


def _compared(judgements: Judgements, node: ast.AST) -> Iterator[str]:
    match node:
        case ast.stmt() if judgements.within(node) and not judgements.can_split(node):
            if isinstance(node, ast.Expr) or any(map(asserts, ast.walk(node))):
                yield "can't be split. Do without `:=`, `global`, `nonlocal`, `class` and `@`"
        case ast.Compare(_, [ast.Eq()], [ast.Call() as call]) if _has_constants(call):
            name = _first_name(call)
            if CLASS_NAME.fullmatch(name) and name not in judgements.known:
                yield f"builds the expected {name}. Compare its attributes, or show it"
        case ast.Call(function, [first, *others]) if not judgements.compares(node, near=False):
            name, is_dotted = last_name(function), isinstance(function, ast.Attribute)
            if name in ("eval", "exec") and re.search(r"[=!]=|[<>]|assert", ast.unparse(first)):
                yield f"compares inside `{name}`. Write the comparison as code"
            is_mapped = name in ("apply", "map") and is_dotted and isinstance(first, ast.Lambda)
            if is_mapped and any(map(judgements.within, ast.iter_child_nodes(first))):
                yield f"compares inside `{name}`. Use `all(... for ...)`"
            is_result = bool(names_in(first) - judgements.known)
            has_answer = name == "approx" or (is_result and any(map(_has_constants, others)))
            is_foreign = not judgements.is_own_function(function)
            if _SOUNDS_LIKE_COMPARING.search(name) and has_answer and is_foreign:
                yield f"compares with `{name}`. Use `==`, `math.isclose` or `np.allclose`"


def _first_name(node: ast.expr) -> str:
    """Return `Table` for `Table().with_columns(...)`."""
    while isinstance(node, ast.Attribute | ast.Call):
        node = node.value if isinstance(node, ast.Attribute) else node.func
    return getattr(node, "id", "")


def _has_constants(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Constant) for each in ast.walk(node))
