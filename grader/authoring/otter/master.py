"""An instructor's notebook, as `otter assign` takes it: raw cells mark its questions and tests."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from grader.authoring.importing.cells import JsonCell, new_cell, tags_of, text_of, with_text
from grader.authoring.otter.questions import OtterCase, OtterQuestion, Unreadable
from grader.authoring.otter.reading import case_of, function_case, parse
from grader.authoring.otter.stub import ANSWER_PROMPT, SOLUTION_TAG
from grader.errors import UsageError
from grader.exercise.yaml.loader import Loader

_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.IGNORECASE)
_IGNORED_CELL = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_IGNORED_LINES = re.compile(
    r"^[ \t]*(?i:#\s*BEGIN\s*IGNORE)(?s:.*?)# END IGNORE[ \t]*$\n?|^.*# IGNORE[ \t]*$\n?",
    re.MULTILINE,
)
_FENCED = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_TEST_CONFIG = re.compile(
    r"[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*\n?",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_OLD_TEST = re.compile(r"\s*##? *(HIDDEN +)?TEST *(##)? *\n|\s*## *(?i:(hidden +)?test) *##")
_START = '# Initialize Otter\nimport otter\ngrader = otter.Notebook("{}")'


@dataclass
class Master:
    """An instructor's notebook, taken apart as `otter assign` would."""

    cells: list[JsonCell]  # with the solutions, and without the tests
    config: dict[str, Any] = field(default_factory=dict)
    questions: list[OtterQuestion] = field(default_factory=list)
    manual: list[dict[str, Any] | None] = field(default_factory=list)  # one for each marked part


def is_master(cells: list[JsonCell]) -> bool:
    """Return whether the notebook is an instructor's.

    Raises a UsageError for the format before otter 4, whose hidden tests could reach students.
    """
    raw = [text_of(cell) for cell in _unfenced(cells) if cell["cell_type"] == "raw"]
    if any(_BOUNDARY.match(text) or _CONFIG.match(text) for text in raw):
        return True
    opens_question = any(re.search(r"```\s*BEGIN QUESTION", text_of(cell)) for cell in cells)
    if opens_question and any(_OLD_TEST.match(text_of(cell)) for cell in cells):
        raise UsageError(
            "This is an instructor's notebook in the format of otter 3 or earlier. Run `otter "
            "assign` on it, and import the notebook in the folder `autograder` that this makes."
        )
    return False


def read_master(cells: list[JsonCell], filename: str, notes: list[str]) -> Master:
    """Take an instructor's notebook apart. `filename` is that of the students' notebook."""
    master = Master([new_cell("code", _START.format(filename))])
    remaining = (cell for cell in _unfenced(cells) if not _is_ignored(cell))
    for cell in remaining:
        if cell["cell_type"] == "raw" and _CONFIG.match(text_of(cell)):
            master.config |= _settings(text_of(cell))
        elif _boundary(cell) == "begin question":
            _read_question(master, _settings(text_of(cell)), _block(remaining, "question"), notes)
        elif boundary := _boundary(cell):
            raise UsageError(f"The notebook has a `# {boundary.upper()}` outside any question.")
        else:
            master.cells.append(_without_ignored_lines(cell))
    return master


def _unfenced(cells: list[JsonCell]) -> Iterator[JsonCell]:
    """Yield the cells, with each Markdown block that is fenced as `otter` made a raw cell."""
    for cell in cells:
        parts = _FENCED.split(text_of(cell)) if cell["cell_type"] == "markdown" else []
        if len(parts) < 2:
            yield cell
            continue
        for index, part in enumerate(parts):
            if part.strip():
                yield new_cell("raw", part) if index % 2 else with_text(cell, part.strip("\n"))


def _is_ignored(cell: JsonCell) -> bool:
    return bool(_IGNORED_CELL.match(text_of(cell)))


def _without_ignored_lines(cell: JsonCell) -> JsonCell:
    return with_text(cell, _IGNORED_LINES.sub("", text_of(cell)))


def _boundary(cell: JsonCell) -> str | None:
    found = _BOUNDARY.match(text_of(cell).lstrip()) if cell["cell_type"] == "raw" else None
    return f"{found[1]} {found[2]}".lower() if found else None


def _block(cells: Iterator[JsonCell], kind: str) -> list[JsonCell]:
    """Take cells from the iterator up to the block's end, and return them."""
    inside: list[JsonCell] = []
    for cell in cells:
        if _boundary(cell) == f"end {kind}":
            return inside
        if _boundary(cell) == f"begin {kind}" or (_boundary(cell) and kind != "question"):
            break
        inside.append(cell)
    raise UsageError(f"A `# BEGIN {kind.upper()}` in the notebook has no `# END {kind.upper()}`.")


def _settings(text: str) -> dict[str, Any]:
    try:
        settings = yaml.load(text, Loader) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise UsageError(f"These settings in the notebook are not YAML's `key: value`:\n{text}")
    return settings


def _read_question(
    master: Master, settings: dict[str, Any], inside: list[JsonCell], notes: list[str]
) -> None:
    if "name" not in settings:
        raise UsageError("A `# BEGIN QUESTION` in the notebook has no `name`.")
    name, is_manual = str(settings["name"]), _is_on(settings.get("manual"))
    cells, tests = _parts(inside, is_manual)
    if is_manual or _is_on(settings.get("export")):
        master.manual.append(settings if is_manual else None)
        marks = [new_cell("markdown", f"<!-- {word} QUESTION -->") for word in ("BEGIN", "END")]
        cells = [marks[0], *cells, marks[1]]
    master.cells += map(_without_ignored_lines, cells)
    if not tests:
        return
    master.cells.append(new_cell("code", f'grader.check("{name}")'))
    test_settings = master.config.get("tests")
    is_ok_format = not isinstance(test_settings, dict) or _is_on(test_settings.get("ok_format", 1))
    points = settings.get("points")
    if isinstance(points, dict) and isinstance(each := points.get("each", 1), int | float):
        points = each * len(tests)
    try:
        cases = [_case(cell, is_ok_format) for cell in tests]
    except Unreadable as error:
        notes.append(f"{name} is left out: {error}.")
        return
    is_whole = _is_on(settings.get("all_or_nothing"))
    master.questions.append(
        OtterQuestion(key=name, name=name, cases=cases, points=points, all_or_nothing=is_whole)
    )


def _is_on(setting: object) -> bool:
    """Return whether a setting is true. In otter's YAML, `no` and `off` are false."""
    return bool(setting) and str(setting).lower() not in ("no", "off")


def _parts(inside: list[JsonCell], is_manual: bool) -> tuple[list[JsonCell], list[JsonCell]]:
    """Split a question's cells into those that stay in the notebook, and its tests."""
    cells, tests = list[JsonCell](), list[JsonCell]()
    has_prompt = any(_boundary(cell) == "begin prompt" for cell in inside)
    remaining = iter(inside)
    for cell in remaining:
        match _boundary(cell):
            case None:
                cells.append(cell)
            case "begin prompt":
                cells += _block(remaining, "prompt")
            case "begin tests":
                tests += [test for test in _block(remaining, "tests") if text_of(test).strip()]
            case "begin solution":
                solution = _block(remaining, "solution")
                is_written = any(each["cell_type"] == "markdown" for each in solution)
                if is_manual and is_written and not has_prompt:
                    cells.append(new_cell("markdown", ANSWER_PROMPT))
                cells += map(_as_solution, solution)
            case other:
                raise UsageError(f"A `# {str(other).upper()}` in the notebook has no beginning.")
    return cells, tests


def _as_solution(cell: JsonCell) -> JsonCell:
    return cell | {"metadata": cell.get("metadata", {}) | {"tags": [*tags_of(cell), SOLUTION_TAG]}}


def _case(cell: JsonCell, is_ok_format: bool) -> OtterCase:
    if cell["cell_type"] != "code":
        raise Unreadable("one of its tests is no code cell")
    text, options = text_of(cell), dict[str, Any]()
    is_hidden = bool(re.match(r"\s*#.*\bhidden\b", text, re.IGNORECASE))
    if found := _TEST_CONFIG.match(text):
        text, options = text[found.end() :], _settings(found[1])
    options["hidden"] = _is_on(options.get("hidden", is_hidden))
    statements = parse(text)
    if is_ok_format:
        return case_of(_doctest(statements, cell), options, is_hidden)
    if len(statements) not in (1, 2):
        raise Unreadable("a test cell must hold one function, and at most a call of it")
    return function_case(statements[0], options)


def _doctest(statements: list[ast.stmt], cell: JsonCell) -> str:
    """Write a test cell as a doctest that expects what the cell showed when it was last run."""
    outputs = cell.get("outputs", [])
    if any(output.get("output_type") == "error" for output in outputs):
        raise Unreadable("a test cell was saved with an error. Run the notebook, and save it")
    is_run = outputs or cell.get("execution_count")
    if not is_run and statements and isinstance(statements[-1], ast.Expr):
        raise Unreadable("a test cell has no saved output. Run the notebook, and save it")
    lines = []
    for statement in statements:
        lines.append(">>> " + ast.unparse(statement).replace("\n", "\n... "))
    # A warning is no part of what doctest compares.
    shown = [output for output in outputs if output.get("name") != "stderr"]
    parts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in shown]
    output = "".join("".join(part) for part in parts)
    lines += [line if line.strip() else "<BLANKLINE>" for line in output.splitlines()]
    return "\n".join(lines) + "\n"
