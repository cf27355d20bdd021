"""Reading an author's YAML, so that every error names its file, line and remedy."""

import ast
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from grader.errors import ExerciseError
from grader.text import suggest

S = TypeVar("S", bound=msgspec.Struct)

MAX_BYTES = 8 << 20
_TAG = "tag:yaml.org,2002:"
_DIGITS = r"\d+(?:_\d+)*"
_SCALARS = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": rf"[-+]?(?:{_DIGITS}|0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+)",
    "float": rf"[-+]?(?:(?:{_DIGITS}\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\.(?:inf|Inf|INF|nan|NaN|NAN))",
    "merge": "<<",
}
_CAUSES = [  # of errors that YAML words obscurely, by a sign on or just above the line
    (b"\t", "YAML doesn't allow a tab here. Indent with spaces"),
    ("\xa0".encode(), "YAML takes a no-break space for text. Retype this line's spaces"),
    (b"```", "this is Markdown. Remove the ``` lines"),
]
_TEXT_KEYS = {"name", "title", "why", "hint"}


class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Scalars mean what they look like: `no` and `2026-01-01` are text, `1e3` is a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {  # noqa: RUF012
        None: [(_TAG + tag, re.compile(f"(?:{form})$", re.A)) for tag, form in _SCALARS.items()]
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if not hasattr(node, "checked"):  # merged keys may be overridden
            vars(node)["checked"] = True
            seen = set()
            for key, _ in node.value:
                if isinstance(key, yaml.ScalarNode) and (key.tag, key.value) in seen:
                    raise _at(
                        key, f"`{key.value}` is given twice. Remove one, or add a missing `-`"
                    )
                seen.add((key.tag, str(key.value)))
        super().flatten_mapping(node)


def _at(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _python(_: Loader, node: yaml.Node) -> Any:
    try:
        return ast.literal_eval(node.value.strip())
    except (ValueError, SyntaxError, TypeError, AttributeError, MemoryError, RecursionError):
        raise _at(node, '!py takes a Python literal in quotes, such as !py "(1, 2)"') from None


def _integer(_: Loader, node: yaml.Node) -> int:
    return int(node.value, 0 if re.search("[xob]", node.value) else 10)


Loader.add_constructor("!py", _python)
Loader.add_constructor(_TAG + "int", _integer)


class Document:
    """One YAML file. Problems are collected, so that an author sees them all in one run."""

    def __init__(self, path: Path, shown: str, problems: list[str]) -> None:
        self._shown, self._problems = shown, problems
        self.root: yaml.Node | None = None
        if path.stat().st_size > MAX_BYTES:
            raise ExerciseError(f"{shown} is over {MAX_BYTES >> 20} MB. Move data into a file.")
        self._content = path.read_bytes()
        self._loader = Loader(self._content)
        try:
            self.root = self._loader.get_single_node()
        except yaml.YAMLError as error:
            self._report(error)

    def place(self, node: yaml.Node | None, key: str | None = None) -> str:
        """The file and line of a node, or of one of its keys."""
        if key and isinstance(node, yaml.MappingNode):
            node = next((k for k, _ in node.value if k.value == key), node)
        return f"{self._shown}, line {node.start_mark.line + 1 if node else 1}"

    def complain(self, node: yaml.Node | None, problem: str, key: str | None = None) -> None:
        self._problems.append(f"{self.place(node, key)}: {problem}")

    def read(self, node: yaml.Node | None, kind: type[S]) -> S | None:
        """A mapping as a struct, or None after a complaint."""
        fields = _fields(kind)
        if not isinstance(node, yaml.MappingNode):
            self.complain(
                node, f"expected `key: value` lines, such as `{next(iter(fields))}: ...`."
            )
            return None
        before, values = len(self._problems), {}
        try:
            self._loader.flatten_mapping(node)
            for key, value in node.value:
                if (name := str(key.value)) not in fields:
                    self.complain(key, f"unknown key `{name}`. {suggest(name, list(fields))}")
                elif name == "expect" and value.tag == _TAG + "null" and not value.value:
                    self.complain(key, "`expect` is empty. Give a value, or `null` for None.")
                elif value.tag != _TAG + "null" or name == "expect":
                    values[name] = self._field(name, value, fields[name].type)
        except (yaml.YAMLError, ValueError) as error:
            self._report(error)
        for name in (n for n, field in fields.items() if field.required and n not in values):
            if len(self._problems) == before:
                self.complain(node, f"`{name}` is missing. Add it.")
        return kind(**values) if len(self._problems) == before else None

    def _field(self, name: str, node: yaml.Node, kind: Any) -> Any:
        if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
            return self.read(node, kind)
        if name in _TEXT_KEYS and isinstance(node, yaml.ScalarNode):
            return node.value.strip()
        value = self._loader.construct_object(node, deep=True)
        with suppress(AttributeError, KeyError):
            value = {"yes": True, "no": False}[value.lower()] if "bool" in str(kind) else value
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            self.complain(node, f"`{name}` can't be {value!r:.60}. {error}.")

    def _report(self, error: Exception) -> None:
        mark = getattr(error, "problem_mark", None)
        if isinstance(error, yaml.reader.ReaderError):
            line = self._content.count(b"\n", 0, error.position)
            problem = f"{error.reason}. Save the file as UTF-8 text"
        else:
            line, problem = mark.line if mark else 0, getattr(error, "problem", str(error))
            lines = self._content.split(b"\n")
            nearby = [(n, text) for n, text in enumerate(lines) if line - 1 <= n <= line][::-1]
            causes = ((n, why) for n, text in nearby for sign, why in _CAUSES if sign in text)
            if cause := next(causes, None):
                line, problem = cause
            elif isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError):
                problem += ". Check the indentation, and quote text that holds : # , [ or {"
        self._problems.append(f"{self._shown}, line {line + 1}: {problem}.")


@cache
def _fields(kind: Any) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}
