"""otter's settings for a whole assignment: those that are carried over, and those that are not."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grader.authoring.importing.cells import JsonCell, text_of, with_text
from grader.errors import UsageError
from grader.exercise import CellSeed

Settings = dict[str, Any]

_SEED_LINE = re.compile(r"^.*# SEED[ \t]*$\n?", re.MULTILINE)
_SEEDED_WITH = re.compile(r"\bseed\((\d+)\)")
_NOT_CARRIED_OVER = {
    "score_threshold": "it becomes the `pass_mark`, and scores are not made all or nothing",
    "plugins": "no plugin is run",
    "grade_from_log": "the notebook is run, and otter's log is not read",
    "config_file": "that file is not read",
}


def read_settings(config: Settings, folders: Iterable[Path], notes: list[str]) -> Settings:
    """Join a notebook's `config` and each folder's otter_config.json, under the latter's keys.

    A note is added for each setting that changes scores and is not carried over.
    """
    generate, seed = config.get("generate"), config.get("seed")
    settings = config | (generate if isinstance(generate, dict) else {})
    if isinstance(seed, dict) and seed.get("variable"):
        settings |= {"seed": seed.get("autograder_value"), "seed_variable": seed["variable"]}
        settings["student_seed"] = seed.get("student_value")
    elif isinstance(settings.get("seed"), dict):  # with no variable, otter ignores it
        del settings["seed"]
    for path in dict.fromkeys(folder / "otter_config.json" for folder in folders):
        try:
            saved = dict(json.loads(path.read_bytes())) if path.is_file() else {}
        except (ValueError, TypeError):
            raise UsageError(f"{path} is not a JSON object. Mend or remove it.") from None
        settings = {key: value for key, value in saved.items() if value is not None} | settings
    for key, instead in _NOT_CARRIED_OVER.items():
        if settings.get(key):
            notes.append(f"The setting `{key}` is not carried over: {instead}.")
    return settings


def number(settings: Settings, key: str) -> float | None:
    """Return a setting that must be a number from 0 up, or None if it is not set."""
    value = settings.get(key)
    if value is not None and not (type(value) in (int, float) and 0 <= value < 1e9):
        raise UsageError(f"otter's setting `{key}` must be a number, not {value!r}.")
    return value


def cell_seed(settings: Settings, cells: list[JsonCell]) -> CellSeed | None:
    """Return what otter seeds each cell with. If no setting says, the `# SEED` lines may."""
    value, variable = settings.get("seed"), settings.get("seed_variable")
    if value is None:
        lines = [line for cell in cells for line in _SEED_LINE.findall(text_of(cell))]
        values = {int(found) for line in lines for found in _SEEDED_WITH.findall(line)}
        if len(values) > 1:
            raise UsageError("The `# SEED` lines differ, and no `seed` setting says which counts.")
        if not values:
            return None
        value, variable = values.pop(), None
    if type(value) is not int or not (variable or 0 <= value < 2**32):
        raise UsageError(f"otter's `seed` must be a whole number below 2**32, not {value!r}.")
    if variable and not str(variable).isidentifier():
        raise UsageError(f"otter's seed variable must be a Python name, not {variable!r}.")
    return CellSeed(value, variable or None)


def without_seed_lines(cells: list[JsonCell]) -> list[JsonCell]:
    """Drop the `# SEED` lines, which no student has, so that the reference is seeded alike."""
    return [_edited(cell, _SEED_LINE, "") for cell in cells]


def with_students_seed(cells: list[JsonCell], settings: Settings) -> list[JsonCell]:
    """Set the seed's variable to the students' own value, wherever the notebook assigns it."""
    variable, value = settings.get("seed_variable"), settings.get("student_seed")
    if not variable:
        return cells
    # The autograder's notebook doesn't say what students were given, but it is not the secret one.
    old = r".*" if value is not None else rf"{settings.get('seed')}\b.*"
    assignment = re.compile(rf"^([ \t]*{variable}[ \t]*=)(?!=)[ \t]*{old}", re.MULTILINE)
    own = int(settings.get("seed") == 0) if value is None else value
    return [_edited(cell, assignment, rf"\1 {own}") for cell in cells]


def _edited(cell: JsonCell, pattern: re.Pattern[str], new: str) -> JsonCell:
    return with_text(cell, pattern.sub(new, text_of(cell))) if cell["cell_type"] == "code" else cell
