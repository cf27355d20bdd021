"""The notebook that students get: no solutions, no outputs and no hidden tests."""

import ast
import re
from collections.abc import Collection

from grader.authoring.importing.cells import JsonCell, code_of, tags_of, text_of, with_text
from grader.errors import UsageError
from grader.pysource import bound_names

SOLUTION_TAG = "otter_assign_solution_cell"
ANSWER_PROMPT = "_Type your answer here, replacing this text._"

_MARKED_LINE = re.compile(r"# ?SOLUTION|# (BEGIN|END) SOLUTION")
_DROPPED_LINE = re.compile(r"# (SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
_TARGET = r"[\w.]+(?:\[[^=]*\])?"
_ASSIGNED = re.compile(rf"\s*{_TARGET}(?:, *{_TARGET})* *=(?!=)")
_QUESTION_MARK = re.compile(r"<!--\s*(?:BEGIN|END) QUESTION.*?-->", re.DOTALL)
_WRITTEN_SOLUTION = re.compile(r"\s*(\*\*(?i:solution):?\*\*|[*_#<!\- ]*(BEGIN )?SOLUTION\b)")
# A `...` that is left for the student, and not NumPy's `a[0, ...]`. It is looked for in the text,
# since such a blank may keep Python from reading its cell.
_DOTS = re.compile(r"(^|[=(,]|return)[ \t]*\.\.\.(?![^\n\[]*\])", re.MULTILINE)


def has_marked_solutions(cells: list[JsonCell]) -> bool:
    """Return whether any code has a solution's mark, as an instructor's or autograder's does."""
    code = [text_of(cell) for cell in cells if cell["cell_type"] == "code"]
    return any(map(_MARKED_LINE.search, code))


def without_marked_solutions(cells: list[JsonCell], notes: list[str]) -> list[JsonCell]:
    """Remove the solutions by the rules of `otter assign`, but also outside any question."""
    kept = []
    for cell in cells:
        text = text_of(cell)
        if cell["cell_type"] == "code":
            kept.append(with_text(cell, _blanked(text)))
            if SOLUTION_TAG in tags_of(cell) and text.strip() and not _MARKED_LINE.search(text):
                notes.append(
                    f"The solution cell that starts `{text.strip().splitlines()[0][:40]}` has no "
                    "`# SOLUTION`, so students get it whole, as from otter."
                )
        elif not _is_written_solution(cell):
            kept.append(cell)
        elif marks := _QUESTION_MARK.findall(text):
            kept.append(with_text(cell, "\n\n".join(marks)) | {"attachments": {}})
    return kept


def _is_written_solution(cell: JsonCell) -> bool:
    tags, text = tags_of(cell), _QUESTION_MARK.sub("", text_of(cell))
    is_solution = SOLUTION_TAG in tags or _WRITTEN_SOLUTION.match(text)
    return bool(is_solution) and "otter_include" not in tags


def _blanked(code: str) -> str:
    """Return a cell's code with `...` in place of each marked solution."""
    lines, is_inside = [], False
    for line in code.split("\n"):
        margin = line[: len(line) - len(line.lstrip())]
        if "# END SOLUTION" in line:
            if not is_inside:
                raise UsageError(f"This cell ends a solution that it doesn't begin:\n{code}")
            is_inside = False
        elif is_inside or _DROPPED_LINE.search(line):
            continue
        elif "# BEGIN SOLUTION" in line:
            is_inside = True
            lines += [] if "NO PROMPT" in line else [f"{margin}..."]
        elif _MARKED_LINE.search(line):
            assigned = _ASSIGNED.match(line)
            lines.append(f"{assigned[0]} ..." if assigned else f"{margin}...")
        else:
            lines.append(line)
    if is_inside:
        raise UsageError(f"This cell begins a solution that it doesn't end:\n{code}")
    return "\n".join(lines)


def is_filled_in(cells: list[JsonCell], tested: Collection[str]) -> bool:
    """Return whether a notebook with no marked solutions has answers to all that is `tested`."""
    statements = code_of(cells)
    defined = {name for statement in statements for name in bound_names(statement)}
    code = [text_of(cell) for cell in cells if cell["cell_type"] == "code"]
    if any(map(_DOTS.search, code)) or not tested or not defined.issuperset(tested):
        return False
    last = {name: each for each in statements for name in bound_names(each) if name in tested}
    return not any(map(_is_blank, last.values()))


def _is_blank(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Constant(None)):
            return True
        case ast.FunctionDef(body=[*_, ast.Pass() | ast.Raise()] as body) if len(body) <= 2:
            return True
        case ast.FunctionDef(body=[ast.Expr(ast.Constant())]):
            return True
        case ast.ClassDef(body=body):
            return any(map(_is_blank, body)) or isinstance(body[-1], ast.Pass)
    return False


def with_answers_blanked(cells: list[JsonCell], tested: Collection[str]) -> list[JsonCell]:
    """Reduce the code to its imports, otter's calls and a blank for each `tested` name.

    Nothing tells given code from an answer, so no more can be kept.
    """
    kept = []
    for cell in cells:
        if cell["cell_type"] == "code":
            lines = [line for each in code_of([cell]) for line in _outline(each, tested)]
            cell = with_text(cell, "\n".join(dict.fromkeys(lines)) or "...")
        kept.append(cell)
    return kept


def _outline(statement: ast.stmt, tested: Collection[str]) -> list[str]:
    source = ast.unparse(statement)
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    if is_import or re.match(r"grader\.|\w+ = (otter\.)?Notebook\(", source):
        return [source.replace("'", '"')]
    names = sorted(bound_names(statement).intersection(tested))
    match statement:
        case ast.FunctionDef(name, parameters) if names:
            return [f"def {name}({ast.unparse(parameters)}):\n    ..."]
        case ast.ClassDef(name) if names:
            return [f"class {name}:\n    ..."]
    return [f"{name} = ..." for name in names]


def without_solution_tags(cells: list[JsonCell]) -> list[JsonCell]:
    """Return the cells without the tag that otter gives to a solution."""
    untagged = []
    for cell in cells:
        tags = [tag for tag in tags_of(cell) if tag != SOLUTION_TAG]
        is_tagged = SOLUTION_TAG in tags_of(cell)
        untagged.append(
            cell | {"metadata": cell["metadata"] | {"tags": tags}} if is_tagged else cell
        )
    return untagged
