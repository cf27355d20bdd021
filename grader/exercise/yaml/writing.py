"""Values as the text of cases.yaml, and back."""

import ast
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from grader.errors import UsageError
from grader.exercise.yaml.loader import Loader
from grader.values import Built, wire
from grader.values.arrays.written import Written


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True  # an anchor could clash with one that the file has

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, Written):
            tagged = self.represent_data(data.source)
            tagged.tag = data.tag
            return tagged
        if isinstance(data, Built):
            return yaml.ScalarNode("!build", data.source, style='"')
        if not _is_yaml(data):
            return yaml.ScalarNode("!py", _literal(data), style='"')
        if isinstance(data, str) and (not data.isprintable() or "'" in data):
            return yaml.ScalarNode("tag:yaml.org,2002:str", data, style='"')  # stays on one line
        node: yaml.Node = super().represent_data(data)
        return node


for _tag, _form in Loader.yaml_implicit_resolvers[None]:  # so that the text "1e3" is quoted
    _Dumper.add_implicit_resolver(_tag, _form, None)


def _is_yaml(value: Any) -> bool:
    if isinstance(value, dict):
        return all(type(key) in (str, int) for key in value)
    if isinstance(value, str):
        return not any("\ud800" <= character <= "\udfff" for character in value)
    return value is None or type(value) in (bool, int, float, list)


def _literal(value: Any) -> str:
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        problem = f"{value!r:.80} is not a Python literal, so a case can't hold it."
        raise UsageError(f"{problem} Check it in a property instead.") from None
    return repr(value)


def _dump(value: Any, flow: bool | None, width: int) -> str:
    def plain(part: Any) -> Any:  # a Counter, say, counts as its dict
        if isinstance(part, dict):
            return {key: plain(item) for key, item in part.items()}
        return type(part)(map(plain, part)) if type(part) in (list, tuple) else part

    options: dict[str, Any] = {"width": width, "sort_keys": False, "allow_unicode": True}
    return str(yaml.dump(plain(value), Dumper=_Dumper, default_flow_style=flow, **options))


def one_line(value: Any) -> str:
    """Write a value as cases.yaml would hold it, on one line."""
    return _dump([value], True, 1 << 30).strip()[1:-1]


def case_text(fields: dict[str, Any]) -> str:
    """Write one item of cases.yaml. A value goes on one line where it fits."""
    lines = []
    for key, value in fields.items():
        short = f"{key}: {one_line(value)}"
        if isinstance(value, str):
            lines += _dump({key: value}, False, 96).splitlines()
        else:
            lines += [short] if len(short) < 98 else _dump({key: value}, None, 96).splitlines()
    return "- " + "\n  ".join(lines) + "\n"


def read_value(text: str, option: str, folders: Sequence[Path] = ()) -> Any:
    """Read a value that was given to a command's option, written as in cases.yaml.

    The file that a `!frame` names is looked for in each of `folders`.
    """
    advice = "Write it as in cases.yaml, such as '{xs: [1, 2]}', 'null' or '!py \"(1, 2)\"'."
    try:
        if not text.strip():
            raise ValueError("it is empty")
        value = Loader(text, folders).get_single_data()
        wire.flatten(value)
    except (yaml.YAMLError, ValueError, wire.WireError) as error:
        problem = getattr(error, "problem", None) or error
        raise UsageError(f"{option} can't be read: {problem}. {advice}") from None
    return value
