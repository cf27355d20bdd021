"""Turning a source notebook of nbgrader into the files of an exercise."""

import ast
from pathlib import Path
from typing import Any

from grader.authoring.importing import neighbours
from grader.authoring.importing.cells import (
    code_of,
    kernel_of,
    notebook_text,
    read_notebook,
    text_of,
    title_of,
)
from grader.authoring.importing.output import (
    Files,
    ImportedExercise,
    ManualQuestion,
    add_exercise,
    in_course,
    rubric_text,
)
from grader.authoring.nbgrader.cases import CellCase, cases_of
from grader.authoring.nbgrader.config import Config, read_config
from grader.authoring.nbgrader.source import SourceCell, is_solved, read_source
from grader.checks.doctests.entry import read_examples
from grader.checks.doctests.holding_back.leaks import describe, leaks_in
from grader.checks.doctests.holding_back.vocabulary import vocabulary_in
from grader.errors import UsageError
from grader.exercise import NOTEBOOK_MEMORY_MB, layout
from grader.exercise.yaml.writing import one_line
from grader.report import total
from grader.text import count

_PROMPT_LENGTH = 600
_README = """\
# {title}

The questions are in `{name}.ipynb`. Answer them there, save it, and run `grade {name}`.

Write each answer in the cell that is there for it. Changes to a test cell don't count.
"""


def import_nbgrader(root: Path, notebook: Path, name: str) -> ImportedExercise:
    """Write the exercise `name` into the course at `root`. Nothing is overwritten."""
    return add_exercise(root, name, lambda: _exercise_of(notebook, name))


def _exercise_of(notebook: Path, name: str) -> ImportedExercise:
    notes: list[str] = []
    config = read_config(notebook, notes)
    cells, metadata = read_notebook(notebook)
    source = read_source(cells, config)
    has_reference = is_solved(source, config)
    if not has_reference:
        notes.append(
            "This is the students' notebook, so it has no solutions and no hidden tests. "
            "The instructor's is in the folder `source`."
        )
    elif "source_with_tests" not in notebook.absolute().parts:  # that one has them already
        source = [*_included(config.header, config), *source, *_included(config.footer, config)]
    cases, (public, secret) = cases_of(source, notes), _manual_questions(source)
    if not (cases or public or secret):
        advice = f"No cell of {notebook.name} is marked as a test, an answer or a task."
        raise UsageError("\n".join(["Nothing can be imported.", *(notes or [advice])]))
    handed_out, solved = [cell.handed_out for cell in source], [cell.solved for cell in source]
    needed = _neighbours(notebook, name, source, notes)
    _note_answers_given_away(cases, code_of(solved), notes)

    title, kernel = title_of(handed_out) or name, kernel_of(metadata)
    visible: Files = {
        "exercise.yaml": _settings(title, config, needed.data),
        "README.md": _README.format(title=title, name=name),
        f"{name}.ipynb": notebook_text(handed_out, kernel),
        **_checks([case for case in cases if not case.hidden], public),
        **needed.visible,
    }
    hidden = _checks([case for case in cases if case.hidden], secret)
    solutions: Files = {
        "reference.ipynb": notebook_text(solved, kernel) if has_reference else "",
        **needed.solutions,
    }
    return ImportedExercise(
        files=in_course(name, visible, hidden, solutions),
        tests=_summary(cases),
        manual=[*public, *secret],
        notes=notes,
        has_reference=has_reference,
    )


def _included(path: Path | None, config: Config) -> list[SourceCell]:
    return read_source(read_notebook(path)[0], config) if path else []


def _manual_questions(
    source: list[SourceCell],
) -> tuple[list[ManualQuestion], list[ManualQuestion]]:
    """Return the answers and tasks that have no mark scheme, and those that have one to hide."""
    public, secret, prompt = list[ManualQuestion](), list[ManualQuestion](), ""
    for cell in source:
        is_prose = cell.whole["cell_type"] == "markdown" and cell.purpose in (None, "locked")
        if is_prose or cell.purpose == "task":
            prompt = " ".join(text_of(cell.handed_out).split()).lstrip("-# ")[:_PROMPT_LENGTH]
        if cell.purpose in ("answer", "task"):
            criterion = f"It answers: {prompt or cell.id}"
            criterion += f"\n\nMark scheme: {cell.mark_scheme}" if cell.mark_scheme else ""
            question = ManualQuestion(cell.id, cell.points, criterion, found_by=cell.id)
            (secret if cell.mark_scheme else public).append(question)
    return public, secret


def _neighbours(
    notebook: Path, name: str, source: list[SourceCell], notes: list[str]
) -> neighbours.Needed:
    """Find the files that go with the notebook. nbgrader gives students all in its folder."""
    folder = notebook.absolute().parent
    beside = neighbours.candidates([folder], None, name)
    is_assignment = folder.parent.name in ("source", "source_with_tests", "release")
    given = [text_of(cell.whole if cell.purpose == "test" else cell.handed_out) for cell in source]
    code = code_of(cell.whole for cell in source)
    solutions = "\n".join(map(ast.unparse, code))
    texts = neighbours.Texts(public=given, solutions=solutions, hidden="")
    needed = neighbours.needed(beside, {}, texts, {"files": [*beside]} if is_assignment else {})
    neighbours.note_what_is_lacking(needed, code, [solutions], notes)
    others = [path.name for path in sorted(folder.glob("*.ipynb")) if path.name != notebook.name]
    if is_assignment and others:
        notes.append(f"Each notebook is an exercise of its own. Import {', '.join(others)} too.")
    return needed


def _note_answers_given_away(cases: list[CellCase], code: list[ast.stmt], notes: list[str]) -> None:
    for case in (case for case in cases if case.hidden):
        examples = read_examples(case.doctest, case.name)
        leaks = leaks_in(examples, vocabulary_in(code, examples), hidden_modules=())
        notes += [describe(case.name, examples, leak) for leak in leaks[:1]]


def _checks(cases: list[CellCase], manual: list[ManualQuestion]) -> Files:
    return {
        layout.CASES: "\n".join(case.text for case in cases),
        layout.RUBRIC: rubric_text(manual) if manual else "",
    }


def _settings(title: str, config: Config, data: list[str]) -> str:
    seconds = config.seconds
    limits = {"seconds": seconds, "cell_seconds": seconds, "memory_mb": NOTEBOOK_MEMORY_MB}
    keys: dict[str, Any] = {"title": title, "process": "submission", "limits": limits}
    keys |= {"data": data} if data else {}
    return "".join(f"{key}: {one_line(value)}\n" for key, value in keys.items())


def _summary(cases: list[CellCase]) -> str:
    cells, hidden = {case.cell for case in cases}, sum(case.hidden for case in cases)
    if not cells:
        return "There are no test cells."
    points = count(total(case.points for case in cases), "point")
    return f"{count(len(cells), 'test cell')} ({hidden} with hidden tests), for {points}."
