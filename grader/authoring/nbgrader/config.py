"""What a course's nbgrader_config.py says. It is parsed, and never run."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader import pysource
from grader.errors import UsageError

_FILE = "nbgrader_config.py"
_LEVELS = 3  # from `source/ps1/problem1.ipynb` up to the course
_DEFAULTS: dict[str, Any] = {
    "ClearSolutions.begin_solution_delimeter": "BEGIN SOLUTION",
    "ClearSolutions.end_solution_delimeter": "END SOLUTION",
    "ClearHiddenTests.begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "ClearHiddenTests.end_test_delimeter": "END HIDDEN TESTS",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "ClearMarkScheme.end_mark_scheme_delimeter": "END MARK SCHEME",
    "ClearSolutions.code_stub": "# YOUR CODE HERE\nraise NotImplementedError()",
    "ClearSolutions.text_stub": "YOUR ANSWER HERE",
    "IncludeHeaderFooter.header": "",
    "IncludeHeaderFooter.footer": "",
    "Execute.timeout": 30,
}
_NOT_CARRIED_OVER = {
    "LateSubmissionPlugin": "Put the penalty in the class's late.yaml",
    "AssignLatePenalties": "Put the penalty in the class's late.yaml",
    "IgnorePattern": "Warnings never fail a test here, and anything else on stderr does",
}
_MOST_SECONDS = 600

Marks = tuple[str, str]  # the words that begin and end a region


@dataclass(frozen=True, kw_only=True)
class Config:
    """The settings that decide what students get, and how long their cells may take."""

    solution: Marks
    hidden_tests: Marks
    mark_scheme: Marks
    code_stub: str
    text_stub: str
    header: Path | None
    footer: Path | None
    seconds: int


def read_config(notebook: Path, notes: list[str]) -> Config:
    """Return the settings of the course that a notebook lies in, or nbgrader's defaults."""
    folders = notebook.absolute().parents[:_LEVELS]
    path = next((up / _FILE for up in folders if (up / _FILE).is_file()), None)
    given = _DEFAULTS | (_assignments(path, notes) if path else {})

    def marks(owner: str, region: str) -> Marks:
        return given[f"{owner}.begin_{region}_delimeter"], given[f"{owner}.end_{region}_delimeter"]

    def included(part: str) -> Path | None:
        name = given[f"IncludeHeaderFooter.{part}"]
        if path and name and not (path.parent / name).is_file():
            notes.append(f"The {part} {name} is not there, so the notebook lacks it.")
            return None
        return path.parent / name if path and name else None

    seconds = given["Execute.timeout"]
    return Config(
        solution=marks("ClearSolutions", "solution"),
        hidden_tests=marks("ClearHiddenTests", "test"),
        mark_scheme=marks("ClearMarkScheme", "mark_scheme"),
        code_stub=given["ClearSolutions.code_stub"],
        text_stub=given["ClearSolutions.text_stub"],
        header=included("header"),
        footer=included("footer"),
        seconds=seconds if 0 < seconds < _MOST_SECONDS else _MOST_SECONDS,
    )


def _assignments(path: Path, notes: list[str]) -> dict[str, Any]:
    """Return what lines such as `c.Execute.timeout = 60` set, of the settings that are read."""
    try:
        nodes = ast.walk(pysource.parse(path.read_bytes()))
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{path} can't be read: {error}. Mend it.") from None
    given = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Attribute(ast.Attribute(attr=owner), name)], value):
                key = f"{owner.replace('ExecutePreprocessor', 'Execute')}.{name}"
                if key in _DEFAULTS:
                    given[key] = _value(path, key, value)
                elif owner in _NOT_CARRIED_OVER:
                    notes.append(f"`{key}` is not carried over. {_NOT_CARRIED_OVER[owner]}.")
    return given


def _value(path: Path, key: str, node: ast.expr) -> Any:
    with suppress(ValueError, TypeError):
        value = ast.literal_eval(node)
        if isinstance(value, dict):  # a stub for each language
            value = value.get("python", _DEFAULTS[key])
        if value is None and key == "Execute.timeout":
            return _MOST_SECONDS
        if type(value) is type(_DEFAULTS[key]):
            return value
    # To guess at a mark could hand out a hidden test.
    raise UsageError(f"{path}, line {node.lineno}: write `{key}` as a plain text or number.")
