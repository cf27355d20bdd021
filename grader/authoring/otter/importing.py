"""Turning an otter assignment into the files of an exercise."""

import ast
import json
import re
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grader.authoring.new import check_name
from grader.authoring.otter import neighbours, settings, stub, writing
from grader.authoring.otter.cells import (
    JsonCell,
    code_of,
    library_imports,
    text_of,
    with_text,
)
from grader.authoring.otter.manual import ManualQuestion, manual_questions, rubric_text
from grader.authoring.otter.master import Master, is_master, read_master
from grader.authoring.otter.questions import OtterQuestion, Unreadable, scaled, settled
from grader.authoring.otter.reading import read_question
from grader.checks.doctests.entry import read_examples
from grader.checks.doctests.holding_back.leaks import describe, leaks_in
from grader.checks.doctests.holding_back.vocabulary import vocabulary_in
from grader.errors import UsageError
from grader.exercise import CellSeed, layout
from grader.exercise.mentions import imports_in
from grader.exercise.yaml.writing import one_line
from grader.notebook.document import read_cells, read_document
from grader.pysource import bound_names
from grader.text import first_few

Files = dict[str, str | Path]  # each a text, or the file to copy

_PARTS = "exercises", "hidden_tests", "solutions"
# A simulation in a notebook may well take half a minute.
_LIMITS = {"seconds": 20, "cell_seconds": 60, "memory_mb": 2048}
_CHECK = re.compile(r"""^[ \t]*\w+\.check\(\s*["']([^"'\n]+)["']""", re.MULTILINE)
_README = """\
# {title}

The questions are in `{name}.ipynb`. Answer them there, save it, and run `grade {name}`.

Leave each `grader.check` where it is: its question is graded as things stand at that cell.
"""


@dataclass
class ImportedExercise:
    """The exercise that an assignment becomes, with its files by their paths in the course."""

    questions: list[OtterQuestion]
    manual: list[ManualQuestion]
    notes: list[str]  # what could not be carried over
    has_reference: bool
    files: Files = field(default_factory=dict)


def import_otter(
    root: Path, notebook: Path, name: str, tests: Path | None = None
) -> ImportedExercise:
    """Write the exercise `name` into the course at `root`. Nothing is overwritten."""
    check_name(name)
    for part in _PARTS:
        if (folder := root / part / name).exists() or folder.is_symlink():
            raise UsageError(f"{folder} exists already. Choose another name, or remove it.")
    imported = _Importer(notebook, name, tests).run()
    _write(imported.files, root, name)
    return imported


class _Importer:
    """Works out an exercise's files from a notebook, and notes what can't be carried over."""

    def __init__(self, notebook: Path, name: str, tests: Path | None) -> None:
        self._notebook, self._name, self._notes = notebook, name, list[str]()
        cells, self._metadata = _read_notebook(notebook)
        if is_master(cells):
            self._master = read_master(cells, f"{name}.ipynb", self._notes)
        else:
            self._master = Master([self._renamed(cell) for cell in cells])
        self._code = code_of(self._master.cells)
        beside = notebook.parent / "tests"
        self._tests = tests or (beside if beside.is_dir() and not self._master.questions else None)
        folders = [notebook.parent, *([self._tests.parent] if self._tests else [])]
        self._otter = settings.read_settings(self._master.config, folders, self._notes)

    def run(self) -> ImportedExercise:
        name, notes = self._name, self._notes
        seed = settings.cell_seed(self._otter, self._master.cells)
        cells = stub.without_marked_solutions(self._master.cells, notes)
        cells = settings.with_students_seed(cells, self._otter)
        as_read = self._questions()
        needed = self._neighbours(cells, as_read)
        questions = self._settled(as_read, needed)
        cells, has_solutions = self._without_unmarked_solutions(cells, questions)
        manual = manual_questions(cells, self._master.manual, notes)
        if not (manual or any(question.cases for question in questions)):
            advice = "There are no tests in the notebook, or in `tests` beside it. Add --tests DIR."
            raise UsageError("\n".join(["Nothing can be imported.", *notes]) if notes else advice)
        self._note_what_differs(questions)
        if (total := settings.number(self._otter, "points_possible")) is not None:
            questions = scaled(questions, total)
        self._note_answers_given_away(questions, needed)

        kernel = {k: v for k, v in self._metadata.items() if k in ("kernelspec", "language_info")}
        metadata = kernel | {"otter": writing.public_tests(questions)}
        title = _title(cells) or name
        visible: Files = {
            "exercise.yaml": self._settings(title, questions, needed.data),
            "README.md": _README.format(title=title, name=name),
            f"{name}.ipynb": _as_json(stub.notebook_of(cells, metadata)),
            layout.RUBRIC: rubric_text(manual) if manual else "",
            **self._checks(questions, False, needed.visible),
            **needed.visible,
        }
        hidden = self._checks(questions, True, needed.visible)
        if seed:  # otter keeps it from students
            (hidden if any(hidden.values()) else visible)[layout.CELL_SEED] = _seed_text(seed)
        hidden |= needed.hidden
        solved = settings.without_seed_lines(self._master.cells)
        reference = _as_json(stub.notebook_of(solved, kernel))
        solutions: Files = {
            "reference.ipynb": reference if has_solutions else "",
            **needed.solutions,
        }
        imported = ImportedExercise(questions, manual, notes, has_solutions)
        for part, files in zip(_PARTS, (visible, hidden, solutions), strict=True):
            imported.files |= {f"{part}/{name}/{key}": each for key, each in files.items() if each}
        return imported

    def _renamed(self, cell: JsonCell) -> JsonCell:
        """Put the new filename in `Notebook(...)`, since otter looks for the tests in that file."""
        text = text_of(cell)
        for quote in "'\"":
            old = f"Notebook({quote}{self._notebook.name}{quote}"
            text = text.replace(old, f'Notebook("{self._name}.ipynb"')
        return with_text(cell, text)

    def _questions(self) -> list[OtterQuestion]:
        """Read the questions in the notebook's order.

        As in otter, a test file overrides a test in the metadata.
        """
        otter = self._metadata.get("otter")
        in_metadata = otter.get("tests") if isinstance(otter, dict) else None
        tests = dict(in_metadata) if isinstance(in_metadata, dict) else {}
        tests |= {question.key: question for question in self._master.questions}
        for path in sorted(self._tests.glob("*.py")) if self._tests else ():
            if not path.name.startswith((".", "__")):
                tests[path.stem] = path.read_bytes()
        questions: list[OtterQuestion] = []
        for key in sorted(tests, key=self._place):
            try:
                read = tests[key]
                if not isinstance(read, OtterQuestion):
                    read = read_question(key, read, self._notes)
                if any(earlier.name == read.name for earlier in questions):
                    self._notes.append(f"{key} is named {read.name} too. otter counts one.")
                    read = replace(read, name=f"{read.name} ({key})")
                questions.append(read)
            except Unreadable as error:
                self._notes.append(f"{key} is left out: {error}.")
        self._note_unknown_checks(tests)
        return questions

    def _neighbours(
        self, cells: list[JsonCell], questions: list[OtterQuestion]
    ) -> neighbours.Needed:
        """Find the files that the assignment needs, and note those that are missing or left.

        `cells` are the students'.
        """
        tests, notes = self._tests, self._notes
        beside = neighbours.candidates([self._notebook.parent], tests, self._name)
        folders = [tests.parent / "files", tests.parent] if tests else []
        further = neighbours.candidates(folders, tests, self._name)
        code = "\n".join(map(ast.unparse, self._code))
        public = "\n".join(writing.source_of(each, hidden=False) for each in questions)
        secret = "\n".join(writing.source_of(each, hidden=True) for each in questions)
        texts = neighbours.Texts(
            public=[public, *map(text_of, cells)], solutions=code, hidden=secret
        )
        needed = neighbours.needed(beside, further, texts, self._otter)
        if unread := [name for name in needed.solutions if not name.endswith(".py")]:
            notes.append(
                f"The solutions read {_listed(unread)}, which students don't get. If a right "
                "answer needs one, move it from `solutions` into the exercise, and list it under "
                "`data`. A check that the reference fails gives no score."
            )
        if needed.guessed:
            notes.append(
                "Given to students as data, though their notebook doesn't name them: "
                f"{_listed(needed.guessed)}."
            )
        if needed.left:
            notes.append(
                f"Not copied, since nothing names them: {_listed(needed.left)}. Put any that "
                "the notebook needs in the exercise, and list it under `data`."
            )
        copied = [*needed.visible, *needed.hidden, *needed.solutions]
        neighbours.note_missing_data(self._code, [*needed.visible, *needed.solutions], notes)
        modules = imports_in([code, public, secret]) - _modules_among(copied)
        neighbours.note_missing_libraries(modules, notes)
        return needed

    def _settled(
        self, as_read: list[OtterQuestion], needed: neighbours.Needed
    ) -> list[OtterQuestion]:
        questions = []
        for question in as_read:
            try:
                questions.append(settled(question, needed.secret_data, self._notes))
            except Unreadable as error:
                self._notes.append(f"{question.key} is left out: {error}.")
        return questions

    def _place(self, key: str) -> int:
        """Return the index of the first cell that checks a question, or the number of cells."""
        cells = self._master.cells
        return next((n for n, cell in enumerate(cells) if key in _checked_by(cell)), len(cells))

    def _note_unknown_checks(self, known: Collection[str]) -> None:
        checked = dict.fromkeys(key for cell in self._master.cells for key in _checked_by(cell))
        unknown = [key for key in checked if key not in known]
        if unknown and known and not self._master.questions:
            self._notes.append(f"The notebook checks {_listed(unknown)}, but no test is found.")

    def _without_unmarked_solutions(
        self, cells: list[JsonCell], questions: list[OtterQuestion]
    ) -> tuple[list[JsonCell], bool]:
        """Blank any answers that have no mark.

        Also return whether the notebook has solutions at all.
        """
        if stub.has_marked_solutions(self._master.cells):
            return cells, True
        tested = {name for each in questions for name in writing.tested_names(each)}
        if any("*" in bound_names(each) for each in self._code):  # it could bring any other
            tested &= {name for each in self._code for name in bound_names(each)}
        if not stub.is_filled_in(cells, tested):
            return cells, False
        self._notes.append(
            "The notebook has no blanks and no `# SOLUTION`, so it was taken to be solved. It is "
            "the reference, and the students' notebook keeps none of its code but imports and "
            "checks. Put back any code that they are given, and take out any written answers."
        )
        return stub.with_answers_blanked(cells, tested), True

    def _note_what_differs(self, questions: list[OtterQuestion]) -> None:
        cases = [case for question in questions for case in question.cases]
        if with_message := [case.name for case in cases if case.success_message]:
            self._notes.append(f"Success messages are not shown: {_listed(with_message)}.")
        if hinted := [case.name for case in cases if case.hidden and case.failure_message]:
            self._notes.append(
                f"Students who fail these hidden cases see their messages: {_listed(hinted)}."
            )
        for question in questions:
            if shared := writing.shared_names(question):
                self._notes.append(
                    f"Students can read {_listed(shared)}, which hidden cases of {question.key} "
                    "share with public ones."
                )

    def _note_answers_given_away(
        self, questions: list[OtterQuestion], needed: neighbours.Needed
    ) -> None:
        hidden_modules = [name.removesuffix(".py") for name in needed.hidden]
        for case in (case for question in questions for case in question.cases if case.hidden):
            examples = read_examples(case.body, case.name) if isinstance(case.body, str) else []
            leaks = leaks_in(examples, vocabulary_in(self._code, examples), hidden_modules)
            self._notes += [describe(case.name, examples, leak) for leak in leaks[:1]]

    def _checks(self, questions: list[OtterQuestion], hidden: bool, own: Collection[str]) -> Files:
        """Return cases.yaml and the test files, of the hidden or the visible cases.

        `own` names the exercise's files, so that none is taken for a library.
        """
        files: Files = {layout.CASES: writing.cases_text(questions, hidden)}
        imports = library_imports(self._code, _modules_among(own))
        for question in questions:
            filename = f"test_{writing.identifier(question.key)}.py"
            if files.get(filename):
                filename = f"{filename[:-3]}_{len(files)}.py"
            files[filename] = writing.suite_text(question, hidden, imports)
        return files

    def _settings(self, title: str, questions: list[OtterQuestion], data: list[str]) -> str:
        keys: dict[str, Any] = {"title": title, "process": "submission", "limits": _LIMITS}
        # In a suite, `==` and `<` reach only the objects of classes that are named.
        classes = [each.name for each in self._code if isinstance(each, ast.ClassDef)]
        cases = (case for question in questions for case in question.cases)
        if classes and any(isinstance(case.body, ast.FunctionDef) for case in cases):
            keys["classes"] = list(dict.fromkeys(classes))
        keys |= {"data": data} if data else {}
        if threshold := settings.number(self._otter, "score_threshold"):
            keys["pass_mark"] = f"{100 * threshold:g}%"
        return "".join(f"{key}: {one_line(value)}\n" for key, value in keys.items())


def _seed_text(seed: CellSeed) -> str:
    return f"value: {seed.value}\n" + (
        f"variable: {one_line(seed.variable)}\n" if seed.variable else ""
    )


def _modules_among(files: Collection[str]) -> set[str]:
    return {name.split("/")[0].removesuffix(".py") for name in files}


def _read_notebook(path: Path) -> tuple[list[JsonCell], dict[str, Any]]:
    content = path.read_bytes()
    read_cells(path.name, content)
    document = read_document(content)
    metadata = _as_dict(document.get("metadata"))
    language = _as_dict(metadata.get("kernelspec")).get("language") or "python"
    if not str(language).lower().startswith("python"):
        raise UsageError(f"{path.name} is a notebook in {language}, and only Python is graded.")
    cells = [cell | {"metadata": _as_dict(cell.get("metadata"))} for cell in document["cells"]]
    return cells, metadata


def _listed(names: list[str]) -> str:
    return first_few(names, 10)


def _as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _checked_by(cell: JsonCell) -> list[str]:
    """Return the keys of the questions that otter tests at this cell."""
    in_metadata = _as_dict(cell["metadata"].get("otter")).get("tests") or []
    calls = _CHECK.findall(text_of(cell)) if cell["cell_type"] == "code" else []
    return [*calls, *map(str, in_metadata)]


def _title(cells: list[JsonCell]) -> str | None:
    markdown = "\n".join(text_of(cell) for cell in cells if cell["cell_type"] == "markdown")
    heading = re.search(r"^# +(\S.*)", markdown, re.MULTILINE)
    return heading[1].strip() if heading else None


def _as_json(notebook: dict[str, Any]) -> str:
    return json.dumps(notebook, indent=1) + "\n"


def _write(files: Files, root: Path, name: str) -> None:
    """Write the files to a draft folder and move them in, so that a failure leaves no half."""
    with tempfile.TemporaryDirectory(dir=root, prefix=".importing-") as draft:
        for relative, content in files.items():
            path = Path(draft, relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, path)
            else:
                path.write_text(content, "utf-8", errors="backslashreplace")
        for part in Path(draft).iterdir():
            (root / part.name).mkdir(exist_ok=True)
            shutil.move(part / name, root / part.name / name)
