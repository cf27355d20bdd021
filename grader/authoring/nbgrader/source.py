"""A source notebook's cells, and their regions: solutions, hidden tests and mark schemes."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from grader.authoring.importing.cells import JsonCell, as_dict, text_of, with_text
from grader.authoring.nbgrader.config import Config, Marks
from grader.errors import UsageError
from grader.notebook.nbgrader import Purpose, purpose_of

_AUTOTEST = re.compile(r"^\s*#+ *(HASHED +)?AUTOTEST\b", re.MULTILINE)


@dataclass(frozen=True)
class SourceCell:
    """A cell of the instructor's notebook, and what is made of it."""

    whole: JsonCell
    solved: JsonCell  # without its hidden tests and its mark scheme
    handed_out: JsonCell  # without its solution too
    purpose: Purpose | None
    id: str
    points: float
    mark_scheme: str


def read_source(cells: list[JsonCell], config: Config) -> list[SourceCell]:
    """Take each cell apart as `nbgrader generate_assignment` would, or raise a UsageError."""
    source = [_read_cell(cell, f"Cell {n}", config) for n, cell in enumerate(cells, 1)]
    ids = Counter(cell.id for cell in source if cell.purpose and cell.id)
    if twice := [name for name, times in ids.items() if times > 1]:
        raise UsageError(f"Several cells have the id `{twice[0]}`. Give each its own.")
    if generated := [cell.id for cell in source if _AUTOTEST.search(text_of(cell.whole))]:
        raise UsageError(
            f"The `### AUTOTEST` lines of {', '.join(filter(None, generated)) or 'a cell'} become "
            "tests only when nbgrader runs them. Run `nbgrader generate_assignment NAME "
            "--source_with_tests`, and import the notebook in the folder `source_with_tests`."
        )
    return source


def is_solved(source: list[SourceCell], config: Config) -> bool:
    """Whether it is the instructor's notebook, and not the one that nbgrader released."""
    answers = [cell for cell in source if cell.purpose in ("solution", "answer")]
    return not answers or not all(_is_blank(text_of(cell.whole), config) for cell in answers)


def _is_blank(text: str, config: Config) -> bool:
    stubs = config.code_stub, config.text_stub
    has_stub = any("".join(stub.split()) in "".join(text.split()) for stub in stubs if stub.strip())
    return has_stub and config.solution[0] not in text


def _read_cell(cell: JsonCell, place: str, config: Config) -> SourceCell:
    settings = as_dict(cell["metadata"].get("nbgrader"))
    purpose, name = purpose_of(cell["cell_type"], cell["metadata"]), settings.get("grade_id")
    is_graded = purpose in ("test", "answer", "task")
    if is_graded and not (isinstance(name, str) and name):
        raise UsageError(f"{place} is graded, but has no id. Give it one in nbgrader's toolbar.")
    public, hidden = _split(text_of(cell), config.hidden_tests, "", place)
    if hidden and purpose != "test":
        raise UsageError(f"{place} has hidden tests, but is no test cell. Move them into one.")
    public, scheme = _split(public, config.mark_scheme, "", place)
    stub = config.code_stub if cell["cell_type"] == "code" else config.text_stub
    blanked, solutions = _split(public, config.solution, stub, place)
    if purpose in ("solution", "answer") and not solutions and not _is_blank(public, config):
        blanked = stub
    # As nbgrader does, keep Jupyter from deleting such a cell, and from editing a locked one.
    locks = {"deletable": False} if purpose else {}
    locks |= {"editable": False} if purpose in ("test", "task", "locked") else {}
    locked = cell | {"metadata": cell["metadata"] | locks}
    handed_out = with_text(locked, blanked)
    pictures = as_dict(cell.get("attachments")).items()  # one may show the solution
    handed_out["attachments"] = {k: v for k, v in pictures if f"attachment:{k}" in blanked}
    return SourceCell(
        whole=cell,
        solved=with_text(locked, public),
        handed_out=handed_out,
        purpose=purpose,
        id=str(name or ""),
        points=_points(settings.get("points"), place) if is_graded else 0,
        mark_scheme="\n".join(scheme).strip(),
    )


def _points(stated: object, place: str) -> float:
    try:
        points = float(str(stated))  # older notebooks have them as text
    except ValueError:
        points = math.nan
    if not 0 <= points < 1e9:
        raise UsageError(f"{place} is graded, so it needs a number of points, not {stated!r}.")
    return int(points) if points.is_integer() else points


def _split(text: str, marks: Marks, stub: str, place: str) -> tuple[str, list[str]]:
    """Return the text with the stub in place of each region, and what the regions held."""
    begin, end = marks
    kept, regions = list[str](), list[str]()
    is_inside = False
    for line in text.split("\n"):
        if begin in line or end in line:
            if is_inside == (begin in line):
                lacking, found = (end, begin) if is_inside else (begin, end)
                raise UsageError(f"{place} has a `{found}` that lacks its `{lacking}`.")
            is_inside = not is_inside
            if is_inside:
                margin = line[: len(line) - len(line.lstrip())]
                kept += [margin + each for each in stub.splitlines()]
                regions.append("")
        elif is_inside:
            regions[-1] += f"{line}\n"
        else:
            kept.append(line)
    if is_inside:
        raise UsageError(f"{place} has a `{begin}` that lacks its `{end}`.")
    return "\n".join(kept), regions
