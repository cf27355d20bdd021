"""Examples in doctest's notation, from a docstring or from a `doctest` case."""

import ast
import warnings
from dataclasses import dataclass

from grader import pysource
from grader.exercise import Docstring, Exercise, SubjectCase, SubjectEntry
from grader.exercise.modules import python_stubs
from grader.exercise.parameters import parse


@dataclass(frozen=True)
class Example:
    """One `>>>` line, with what it should show."""

    source: str
    want: str  # what it shows
    exception: str | None  # the end of `want`, if that is a traceback
    flags: int  # doctest's options
    line: int  # in its text, from 0

    @property
    def statements(self) -> list[ast.stmt]:
        """Return its statements. There are none if it is meant to be a SyntaxError."""
        return parse(self.source.encode(errors="replace"))

    @property
    def nodes(self) -> list[ast.AST]:
        """Return its syntax nodes."""
        return list(ast.walk(ast.Module(self.statements, [])))[1:]

    @property
    def called(self) -> list[str]:
        """Return the bare names that it calls, outermost first."""
        functions = [node.func for node in self.nodes if isinstance(node, ast.Call)]
        return [function.id for function in functions if isinstance(function, ast.Name)]

    @property
    def names(self) -> list[str]:
        """Return the variables that it reads."""
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        return [name.id for name in names if isinstance(name.ctx, ast.Load)]

    @property
    def typed(self) -> str:
        """Return the source behind its prompts."""
        return ">>> " + self.source.removesuffix("\n").replace("\n", "\n... ")


class ExampleError(Exception):
    """Why no answer could pass a text's examples, and the remedy."""


def read_examples(text: str, name: str) -> list[Example]:
    """Return a text's examples, without the skipped ones. Raises an ExampleError."""
    import doctest  # it brings pdb and unittest

    try:
        parsed = doctest.DocTestParser().get_examples(text, name)
    except ValueError as error:
        raise ExampleError(f"doctest can't read it: {error}") from None
    examples = [
        Example(
            source=each.source,
            want=each.want,
            exception=each.exc_msg,
            flags=sum(flag for flag, is_on in each.options.items() if is_on),
            line=each.lineno,
        )
        for each in parsed
        if not each.options.get(doctest.SKIP)
    ]
    for example in examples:
        if example.exception is None:
            _check_syntax(example)
    return examples


def _check_syntax(example: Example) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(example.source, "<example>", "single", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        first_line = example.typed.partition("\n")[0]
        raise ExampleError(
            f"`{first_line}` is not Python: {error.args[0]}. Mend it, or add `# doctest: +SKIP`."
        ) from None


class DoctestEntry(SubjectEntry, frozen=True, kw_only=True):
    """An item of cases.yaml that has a `doctest`."""

    doctest: str
    all_or_nothing: bool = False
    test_cell: str | None = None  # the id of the cell of nbgrader that the examples are

    def problem(self) -> str | None:
        if self.all_or_nothing and not self.question:
            return "`all_or_nothing` needs a `question`, which says what other cases it depends on."
        try:
            examples = read_examples(self.doctest, self.name)
        except ExampleError as error:
            return str(error)
        if self.test_cell and any(example.want for example in examples):
            return "With `test_cell`, what an example shows is not compared. Write an `assert`."
        if not examples:
            return "`doctest` has no example to run. Write `doctest: |`, and `>>> ` lines under it."
        return None


def doctest_cases(exercise: Exercise, hidden: bool) -> list[tuple[SubjectCase, list[Example]]]:
    """Return the visible or the hidden `doctest` cases, each with its examples."""
    return [
        (case, read_examples(case.entry.doctest, case.entry.name))
        for case in exercise.subject_cases
        if case.hidden == hidden and isinstance(case.entry, DoctestEntry)
    ]


def checked_docstrings(exercise: Exercise) -> list[tuple[Docstring, list[Example]]]:
    """Return the docstrings that `doctests: true` makes checks of, each with its examples."""
    docstrings = exercise.docstrings if exercise.settings.doctests else ()
    read = [(each, read_examples(each.text, each.full_name)) for each in docstrings]
    return [(docstring, examples) for docstring, examples in read if examples]


def docstring_problems(exercise: Exercise) -> list[str]:
    """Say what keeps the stub's examples from being checks, for `doctests: true`."""
    folder, problems, examples = exercise.shown(exercise.folder), [], 0
    for file, source in python_stubs(exercise).items():
        try:
            pysource.parse(source, file)
        except (SyntaxError, ValueError) as error:
            problems.append(f"{folder}/{file} holds the examples, but can't be read: {error}")
    for docstring in exercise.docstrings:
        try:
            examples += len(read_examples(docstring.text, docstring.full_name))
        except ExampleError as error:
            problems.append(f"{folder}/{docstring.file}, line {docstring.line}: {error}")
    if not (problems or examples):
        problems.append(
            f"{folder}/exercise.yaml has `doctests: true`, but no docstring in "
            f"{exercise.stub.name} has an example to run. Add one that starts with `>>> `."
        )
    return problems
