"""What otter-grader has put into a notebook, apart from its calls. Those meet a stand-in."""

import re
from dataclasses import replace
from typing import Any

from grader.notebook.document import SavedCell

_OPTIONS = r"(?:\ +-\S+)*"
_INSTALLS_OTTER = re.compile(
    rf"""(?:.*\s)?(?:pip3?|conda|mamba){_OPTIONS}\ +install{_OPTIONS}
    \ +["']?otter[-_]grader\S*{_OPTIONS}\ *(?:[&\d]?>.*|\#.*)?""",
    re.VERBOSE,
)


def only_installs_otter(command: str) -> bool:
    """Whether a command only installs otter, and so needs no note that it was skipped."""
    return len(command) < 200 and bool(_INSTALLS_OTTER.fullmatch(command))


def as_graded(cells: list[SavedCell]) -> list[SavedCell]:
    """Return the cells that otter would run.

    A cell's metadata may tell otter to ignore it, or to check questions after it.
    """
    graded = []
    for cell in cells:
        settings = _field(cell.metadata, "otter")
        if _field(settings, "ignore") or "otter_ignore" in _texts(_field(cell.metadata, "tags")):
            continue
        questions = _texts(_field(settings, "tests"))
        checks = "".join(f"\n__import__('otter').Notebook().check({name!r})" for name in questions)
        if cell.kind == "code":
            graded.append(replace(cell, text=cell.text + checks))
        else:
            graded.append(replace(cell, kind="code", text=checks) if checks else cell)
    return graded


def _field(record: Any, name: str) -> Any:
    return record.get(name) if isinstance(record, dict) else None


def _texts(items: Any) -> list[str]:
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
