"""Reading an author's YAML, so that every error names its file, line and remedy."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from grader.errors import ExerciseError
from grader.exercise.yaml.loader import TAG, Loader
from grader.text import suggest
from grader.values.show import show

S = TypeVar("S", bound=msgspec.Struct)

MAX_BYTES = 8 << 20
_CAUSES = [  # of errors that YAML words obscurely, by a sign on or just above the line
    (b"\t", "YAML doesn't allow a tab here. Indent with spaces"),
    ("\xa0".encode(), "YAML takes a no-break space for text. Retype this line's spaces"),
    (b"```", "this is Markdown. Remove the ``` lines"),
]
_TEXT_KEYS = "name", "title", "hint"  # in any file


class Document:
    """One YAML file. Problems are collected, so that an author sees them all in one run."""

    def __init__(
        self,
        path: Path,
        shown: str,
        problems: list[str],
        folders: Sequence[Path] = (),
        *,
        text_keys: Collection[str] = (),
        value_keys: Collection[str] = (),
    ) -> None:
        """Parse the file, which messages call `shown`, and add what is wrong to `problems`.

        The file that a `!frame` names is looked for in each of `folders`. Under `text_keys`, a
        scalar such as `1.50` is text as it was typed. Under `value_keys`, `null` means None, where
        otherwise it means that the key is left out.
        """
        self._shown, self._problems = shown, problems
        self._text_keys, self._value_keys = {*_TEXT_KEYS, *text_keys}, value_keys
        self.root: yaml.Node | None = None
        if path.stat().st_size > MAX_BYTES:
            raise ExerciseError(f"{shown} is over {MAX_BYTES >> 20} MB. Move data into a file.")
        self._content = path.read_bytes()
        try:
            self._loader = Loader(self._content, folders)
            self.root = self._loader.get_single_node()
        except yaml.MarkedYAMLError as error:
            self._report(error)

    def place(self, node: yaml.Node | None, key: str | None = None) -> str:
        """Return the file and line of a node, or of one of its keys."""
        if key and isinstance(node, yaml.MappingNode):
            node = next((k for k, _ in node.value if k.value == key), node)
        return f"{self._shown}, line {node.start_mark.line + 1 if node else 1}"

    def complain(self, node: yaml.Node | None, problem: str, key: str | None = None) -> None:
        """Add a problem, placed at a node or at one of its keys."""
        self._problems.append(f"{self.place(node, key)}: {problem}")

    def read(self, node: yaml.Node | None, kind: type[S]) -> S | None:
        """Read a mapping as a struct. If it doesn't fit, complain and return None."""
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
                elif name in self._value_keys and value.tag == TAG + "null" and not value.value:
                    self.complain(key, f"`{name}` is empty. Give a value, or `null` for None.")
                elif value.tag != TAG + "null" or name in self._value_keys:
                    values[name] = self._field(name, value, fields[name].type)
        except yaml.MarkedYAMLError as error:
            self._report(error)
        for name in (n for n, field in fields.items() if field.required and n not in values):
            if len(self._problems) == before:
                self.complain(node, f"`{name}` is missing. Add it.")
        return kind(**values) if len(self._problems) == before else None

    def _field(self, name: str, node: yaml.Node, kind: Any) -> Any:
        if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
            return self.read(node, kind)
        if name in self._text_keys and isinstance(node, yaml.ScalarNode):
            return node.value.strip()
        value = self._loader.construct_document(node)
        with suppress(AttributeError, KeyError):
            value = {"yes": True, "no": False}[value.lower()] if "bool" in str(kind) else value
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            self.complain(node, f"`{name}` can't be {show(value, 60)}. {error}.")

    def _report(self, error: yaml.MarkedYAMLError) -> None:
        line, problem = error.problem_mark.line if error.problem_mark else 0, error.problem
        if isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError):
            advice = "Check the indentation, and quote text that holds : # , [ or {"
            line, problem = self._cause_near(line) or (line, f"{problem}. {advice}")
        stop = "" if str(problem).endswith("?") else "."
        self._problems.append(f"{self._shown}, line {line + 1}: {problem}{stop}")

    def _cause_near(self, line: int) -> tuple[int, str] | None:
        lines = self._content.split(b"\n")
        nearby = [(n, text) for n, text in enumerate(lines) if line - 1 <= n <= line][::-1]
        return next(((n, why) for n, text in nearby for sign, why in _CAUSES if sign in text), None)


@cache
def _fields(kind: Any) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}
