"""Turning an otter assignment into the files of an exercise."""

import ast
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.authoring.importing import neighbours
from grader.authoring.importing.cells import (
    JsonCell,
    as_dict,
    code_of,
    kernel_of,
    library_imports,
    notebook_text,
    read_notebook,
    text_of,
    title_of,
    with_text,
)
from grader.authoring.importing.output import (
    Files,
    ImportedExercise,
    add_exercise,
    in_course,
    rubric_text,
)
from grader.authoring.otter import settings, stub, writing
from grader.authoring.otter.manual import manual_questions
from grader.authoring.otter.master import Master, is_master, read_master
from grader.authoring.otter.questions import OtterQuestion, Unreadable, scaled, settled
from grader.authoring.otter.reading import read_question
from grader.checks.doctests.entry import read_examples
from grader.checks.doctests.holding_back.leaks import describe, leaks_in
from grader.checks.doctests.holding_back.vocabulary import vocabulary_in
from grader.errors import UsageError
from grader.exercise import CellSeed, layout
from grader.exercise.yaml.writing import one_line
from grader.pysource import bound_names
from grader.report import total
from grader.text import count, first_few

# A simulation in a notebook may well take half a minute.
_LIMITS = {"seconds": 20, "cell_seconds": 60, "memory_mb": 2048}
_CHECK = re.compile(r"""^[ \t]*\w+\.check\(\s*["']([^"'\n]+)["']""", re.MULTILINE)
_README = """\
# {title}

The questions are in `{name}.ipynb`. Answer them there, save it, and run `grade {name}`.

Leave each `grader.check` where it is: its question is graded as things stand at that cell.
"""


def import_otter(
    root: Path, notebook: Path, name: str, tests: Path | None = None
) -> ImportedExercise:
    """Write the exercise `name` into the course at `root`. Nothing is overwritten."""
    return add_exercise(root, name, lambda: _Importer(notebook, name, tests).run())


class _Importer:
    """Works out an exercise's files from a notebook, and notes what can't be carried over."""

    def __init__(self, notebook: Path, name: str, tests: Path | None) -> None:
        self._notebook, self._name, self._notes = notebook, name, list[str]()
        cells, self._metadata = read_notebook(notebook)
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
        if (possible := settings.number(self._otter, "points_possible")) is not None:
            questions = scaled(questions, possible)
        self._note_answers_given_away(questions, needed)

        kernel = kernel_of(self._metadata)
        metadata = kernel | {"otter": writing.public_tests(questions)}
        title = title_of(cells) or name
        visible: Files = {
            "exercise.yaml": self._settings(title, questions, needed.data),
            "README.md": _README.format(title=title, name=name),
            f"{name}.ipynb": notebook_text(stub.without_solution_tags(cells), metadata),
            layout.RUBRIC: rubric_text(manual) if manual else "",
            **self._checks(questions, False, needed.visible),
            **needed.visible,
        }
        hidden = self._checks(questions, True, needed.visible)
        if seed:  # otter keeps it from students
            (hidden if any(hidden.values()) else visible)[layout.CELL_SEED] = _seed_text(seed)
        hidden |= needed.hidden
        solved = settings.without_seed_lines(self._master.cells)
        reference = notebook_text(stub.without_solution_tags(solved), kernel)
        solutions: Files = {
            "reference.ipynb": reference if has_solutions else "",
            **needed.solutions,
        }
        return ImportedExercise(
            files=in_course(name, visible, hidden, solutions),
            tests=_summary(questions),
            manual=manual,
            notes=notes,
            has_reference=has_solutions,
        )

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
        neighbours.note_what_is_lacking(needed, self._code, [code, public, secret], notes)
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
        imports = library_imports(self._code, neighbours.modules_among(own))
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


def _summary(questions: list[OtterQuestion]) -> str:
    cases = [case for question in questions for case in question.cases]
    hidden = sum(case.hidden for case in cases)
    return (
        f"{count(len(questions), 'question')} with {count(len(cases), 'case')} "
        f"({hidden} hidden), for {count(total(case.points for case in cases), 'point')}."
    )


def _seed_text(seed: CellSeed) -> str:
    return f"value: {seed.value}\n" + (
        f"variable: {one_line(seed.variable)}\n" if seed.variable else ""
    )


def _listed(names: list[str]) -> str:
    return first_few(names, 10)


def _checked_by(cell: JsonCell) -> list[str]:
    """Return the keys of the questions that otter tests at this cell."""
    in_metadata = as_dict(cell["metadata"].get("otter")).get("tests") or []
    calls = _CHECK.findall(text_of(cell)) if cell["cell_type"] == "code" else []
    return [*calls, *map(str, in_metadata)]
