"""Turns YAML into values, within limits.

All YAML that an author or an instructor writes comes through this loader. The only other YAML that
grade reads is the metadata of Gradescope's export, which is Ruby's and is read as bare text.
"""

import ast
import codecs
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grader.values import Built, wire

FastestLoader: Any = getattr(yaml, "CSafeLoader", None)
if FastestLoader is None:
    from grader.exercise.yaml.parser import PythonLoader

    FastestLoader = PythonLoader

TAG = "tag:yaml.org,2002:"
MAX_VALUES = 5_000_000  # more than the largest file can hold without aliases
MAX_CHARACTERS = 50_000_000
MAX_LITERAL = 1_000_000  # characters. Python's parser needs hundreds of bytes for each
MAX_DIGITS = 4300  # Python's own limit
_MAX_LEVELS = wire.MAX_DEPTH + 10  # a file's own lists and keys are around its deepest value
_TOO_DEEP = f"a value is nested more than {wire.MAX_DEPTH} deep. Build it in a property instead"

_DIGITS = r"\d+(?:_\d+)*"
_SCALARS = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": rf"[-+]?(?:{_DIGITS}|0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+)",
    "float": (
        rf"[-+]?(?:(?:{_DIGITS}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|\.(?:inf|Inf|INF|nan|NaN|NAN))"
    ),
    "merge": "<<",
}


class _Extent(NamedTuple):
    """The size of a node, with its aliases written out."""

    values: int
    characters: int
    levels: int


class Loader(FastestLoader):  # type: ignore[misc]
    """A safe loader in which scalars mean what they look like.

    `no` and `2026-01-01` are text, and `1e3` is a number.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {  # noqa: RUF012
        None: [(TAG + tag, re.compile(f"(?:{form})$", re.A)) for tag, form in _SCALARS.items()]
    }

    def __init__(self, content: bytes | str, folders: Sequence[Path] | None = None) -> None:
        """Prepare to read a file. A `!frame` looks for its CSV file in `folders`.

        With no `folders`, an `!array`, a `!series` or a `!frame` stays a pair of its tag and
        content.
        """
        self.folders = folders
        text = _text_of(content)
        super().__init__(text)
        self._may_have_aliases = "&" in text and "*" in text
        self._level = 0
        self._extents: dict[yaml.Node, _Extent | None] = {}  # None while it is being measured
        self._checked: set[yaml.Node] = set()

    def descend_resolver(self, parent: yaml.Node, index: object) -> None:
        """Count the levels as nodes are composed. libyaml would recurse until it crashed."""
        self._level += 1
        if self._level > _MAX_LEVELS:
            raise error_at(parent, _TOO_DEEP)

    def ascend_resolver(self) -> None:
        self._level -= 1

    def get_single_node(self) -> yaml.Node | None:
        try:
            root: yaml.Node | None = super().get_single_node()
        except yaml.MarkedYAMLError as error:
            # libyaml reads ahead in a line of brackets, and can meet its own limit before ours.
            if error.problem == "exceeded maximum nesting depth":
                raise yaml.MarkedYAMLError(None, None, _TOO_DEEP, error.problem_mark) from None
            raise
        if root and self._may_have_aliases:
            self._measure(root)
        return root

    def _measure(self, node: yaml.Node) -> _Extent:
        """Measure a node, and refuse it if aliases make it too large. Each is measured once."""
        if isinstance(node, yaml.ScalarNode):
            if node.tag != "!py":
                return _Extent(1, len(node.value), 1)
            return _Extent(1 + len(node.value) // 2, len(node.value), 1)  # as many as could fit
        if node not in self._extents:
            self._extents[node] = None
            self._extents[node] = self._measure_collection(node)
        if extent := self._extents[node]:
            return extent
        raise error_at(node, "this value holds itself. Remove the alias that is inside its anchor")

    def _measure_collection(self, node: yaml.Node) -> _Extent:
        values, characters, levels = 1, 0, 1
        for child, is_merged in _children(node):
            part = self._measure(child)
            values += part.values
            characters += part.characters
            levels = max(levels, part.levels + (0 if is_merged else 1))
        if values > MAX_VALUES:
            raise _multiplies(node, f"{MAX_VALUES:,} values")
        if characters > MAX_CHARACTERS:
            raise _multiplies(node, f"{MAX_CHARACTERS:,} characters")
        if levels > _MAX_LEVELS:
            raise error_at(node, _TOO_DEEP)
        if isinstance(node, yaml.MappingNode) and any(merged for _, merged in _children(node)):
            self.flatten_mapping(node)  # now, so that a long chain of merges needs no recursion
        return _Extent(values, characters, levels)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if node not in self._checked:  # merged keys may be overridden
            self._checked.add(node)
            _check_keys(node)
        super().flatten_mapping(node)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):
            tag = node.tag.replace(TAG, "!!")
            raise error_at(
                node, f"this is not a valid {tag}. Correct it, or remove the tag"
            ) from None


def error_at(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    """Return an error that points at a node's line."""
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _text_of(content: bytes | str) -> str:
    """Decode a file, and refuse a character that YAML doesn't allow.

    That is done here because the two parsers count the place of a bad character differently.
    """
    if isinstance(content, bytes):
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            content = content.decode("utf-16" if is_wide else "utf-8")
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(error.encoding)
            raise _error_after(before, f"{error.reason}. Save the file as UTF-8 text") from None
    if found := yaml.reader.Reader.NON_PRINTABLE.search(content):
        problem = (
            f"YAML doesn't allow the character U+{ord(found[0]):04X}. "
            "Save the file as UTF-8 text, without control characters"
        )
        raise _error_after(content[: found.start()], problem)
    return content.lstrip("\ufeff")


def _error_after(text: str, problem: str) -> yaml.MarkedYAMLError:
    mark = yaml.Mark("", len(text), text.count("\n"), 0, None, 0)
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _children(node: yaml.Node) -> list[tuple[yaml.Node, bool]]:
    """Return a node's children, each with whether `<<` merges it into the node."""
    if isinstance(node, yaml.SequenceNode):
        return [(item, False) for item in node.value]
    return [(part, key.tag == TAG + "merge") for key, value in node.value for part in (key, value)]


def _multiplies(node: yaml.Node, limit: str) -> yaml.MarkedYAMLError:
    problem = f"with its aliases written out, this is over the limit of {limit}"
    return error_at(node, f"{problem}. Build large values in a property instead")


def _check_keys(node: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise error_at(
                key, 'a key can\'t be a list or a mapping. For a tuple, write !py "(1, 2)"'
            )
        if key.tag == TAG + "null" and not key.value:
            raise error_at(key, 'a key is missing. If you mean the text ?, write "?"')
        if (key.tag, key.value) in seen:
            raise error_at(key, f"`{key.value}` is given twice. Remove one, or add a missing `-`")
        seen.add((key.tag, key.value))


def _python(_: Loader, node: yaml.Node) -> Any:
    if len(node.value) > MAX_LITERAL:
        problem = f"this !py literal is over the limit of {MAX_LITERAL:,} characters"
        raise error_at(node, f"{problem}. Build it in a property instead")
    try:
        return ast.literal_eval(node.value.strip())
    except (ValueError, SyntaxError, TypeError, AttributeError, MemoryError, RecursionError):
        problem = '!py takes a Python literal in quotes, such as !py "(1, 2)"'
        if len(node.value) > wire.MAX_DEPTH:
            problem += (
                f", nested under {wire.MAX_DEPTH} deep, with no number over {MAX_DIGITS} digits"
            )
        raise error_at(node, problem) from None


def _built(_: Loader, node: yaml.Node) -> Built:
    from grader.values.building import problem_in

    source = node.value.strip() if isinstance(node, yaml.ScalarNode) else ""
    if len(source) > MAX_LITERAL:
        problem = f"this !build is over the limit of {MAX_LITERAL:,} characters"
        raise error_at(node, f"{problem}. Build it in a property instead")
    if found := problem_in(source):
        raise error_at(node, found)
    return Built(source)


def _integer(_: Loader, node: yaml.Node) -> int:
    if re.search("[xob]", node.value):
        return int(node.value, 0)
    if len(node.value.lstrip("+-").replace("_", "")) > MAX_DIGITS:
        problem = f"this integer is over the limit of {MAX_DIGITS} digits"
        raise error_at(
            node, f"{problem}. Write it in hexadecimal, as 0x..., or quote it if it is text"
        )
    return int(node.value)


def _array(loader: Loader, node: yaml.Node) -> Any:
    if isinstance(node, yaml.ScalarNode):
        source: Any = node.value
    elif isinstance(node, yaml.SequenceNode):
        source = loader.construct_sequence(node, deep=True)
    else:
        source = loader.construct_mapping(node, deep=True)
    if loader.folders is None:
        return node.tag, source
    from grader.exercise.yaml.arrays import read_tagged
    from grader.values.arrays.written import Miswritten

    try:
        return read_tagged(node.tag, source, loader.folders)
    except Miswritten as error:
        raise error_at(node, str(error).rstrip(".")) from None


for _tag in ("!array", "!series", "!frame"):
    Loader.add_constructor(_tag, _array)
Loader.add_constructor("!py", _python)
Loader.add_constructor("!build", _built)
Loader.add_constructor(TAG + "int", _integer)
