"""Showing the reference beside a learner's own work, once that work has passed."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from textwrap import fill

from rich.cells import cell_len
from rich.console import RenderableType
from rich.rule import Rule
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from grader.checks.quiz.questions import Key, QuizQuestion, read_keys, read_questions
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.exercise.copies import is_ordinary_copy
from grader.report.widgets import label_grid
from grader.submission import Submission
from grader.submission.reading import read_submission
from grader.text import decode_utf8, printable

_GUTTER = 3  # between the two columns
_TOP_LEVEL = "Outside the functions"


@dataclass(frozen=True)
class CodePair:
    """One function, class or file, in both versions. Either may lack it."""

    title: str
    own: str
    reference: str
    language: str = "python"


def refuse_without_solution(exercise: Exercise) -> None:
    """Raise a UsageError unless this copy has a solution to show, and can mark the work first."""
    if is_ordinary_copy(exercise):
        raise UsageError(
            "This copy of the course holds no solutions: your instructor keeps them. If you have "
            "none, get the course's repository and run `grade release DIR --self-study` in it."
        )
    if exercise.lacks_hidden_checks:
        missing = exercise.shown(exercise.hidden_folder)
        raise UsageError(f"{missing} is missing, so your work can't be marked. Release again.")
    if not (exercise.reference or read_questions(exercise)):
        raise UsageError(f"{exercise.name} has no reference solution to show.")


def draw_solution(exercise: Exercise, own: Submission, width: int) -> Iterator[RenderableType]:
    """Draw the learner's work and the reference, and then any quiz with its answers.

    They stand in two columns if no line would have to be folded. Otherwise each pair is stacked.
    """
    pairs = list(_pairs(exercise, own))
    lines = [line for pair in pairs for line in f"{pair.own}\n{pair.reference}".split("\n")]
    column = (width - _GUTTER) // 2
    fits = all(cell_len(line) <= column for line in lines)
    yield Text(printable(exercise.title), "bold")
    for pair in pairs:
        yield from _draw_beside(pair, column) if fits else _draw_stacked(pair, width)
    keys = read_keys(exercise)
    for question in read_questions(exercise):
        yield from _draw_question(question, keys[question.number])


def _pairs(exercise: Exercise, own: Submission) -> Iterator[CodePair]:
    if not exercise.reference:
        return
    reference = read_submission(exercise, exercise.reference)
    ours, theirs = _parts(own.source), _parts(reference.source)
    for name in theirs | ours if reference.has_main_file else ():
        title = exercise.starter.name if list(theirs | ours) == [_TOP_LEVEL] else name
        yield CodePair(title, own=ours.get(name, ""), reference=theirs.get(name, ""))
    for name in filter(exercise.declares, reference.files | own.files):
        texts = [decode_utf8(each.files.get(name, b""), "replace") for each in (own, reference)]
        own_text, reference_text = (printable(text).strip("\n") for text in texts)
        yield CodePair(name, own_text, reference_text, language=Syntax.guess_lexer(name))


def _parts(source: bytes) -> dict[str, str]:
    """Split code into its functions and classes, each with the comments above it, and the rest."""
    try:
        text = decode_source(source)
        statements = ast.parse(text).body
    except (SyntaxError, ValueError):  # with a pass mark, even such a file may pass
        text, statements = decode_utf8(source, "replace"), []
    lines, start = printable(text).split("\n"), 0
    parts: dict[str, list[str]] = {}
    for statement in statements:
        end = statement.end_lineno or statement.lineno
        parts.setdefault(getattr(statement, "name", _TOP_LEVEL), []).extend(lines[start:end])
        start = end
    parts.setdefault(_TOP_LEVEL, []).extend(lines[start:])
    joined = {name: "\n".join(part).strip() for name, part in parts.items()}
    return {name: part for name, part in joined.items() if part}


def _draw_beside(pair: CodePair, column: int) -> Iterator[RenderableType]:
    table = Table.grid()
    for width in (column, _GUTTER, column):
        table.add_column(width=width)
    table.add_row(
        _heading(f"{pair.title}: yours"), "", _heading(f"{pair.title}: reference", "green")
    )
    table.add_row(_code(pair.own, pair.language), "", _code(pair.reference, pair.language))
    yield from (Text(), table)


def _draw_stacked(pair: CodePair, width: int) -> Iterator[RenderableType]:
    if pair.own == pair.reference:
        versions = [("the same in both", "cyan", pair.own)]
    elif not pair.reference:
        versions = [("only in yours", "cyan", pair.own)]
    elif not pair.own:
        versions = [("only in the reference", "green", pair.reference)]
    else:
        versions = [("yours", "cyan", pair.own), ("reference", "green", pair.reference)]
    yield Text()
    for whose, colour, text in versions:
        yield _heading(f"{pair.title}: {whose}", colour)
        yield _code("\n".join(_fold(line, width) for line in text.split("\n")), pair.language)


def _fold(line: str, width: int) -> str:
    """Wrap a long line. The rest is indented further, so that it can't pass for a statement."""
    indent = min(len(line) - len(line.lstrip()) + 8, width // 2)
    return fill(line, width, subsequent_indent=" " * indent, break_on_hyphens=False)


def _heading(title: str, colour: str = "cyan") -> Rule:
    return Rule(Text(printable(title), f"bold {colour}"), align="left", style="dim")


def _code(text: str, language: str) -> RenderableType:
    if not text:
        return Text("(none)", "dim")
    return Syntax(text, language, theme="ansi_dark", word_wrap=True)


def _draw_question(question: QuizQuestion, key: Key) -> Iterator[RenderableType]:
    rows: list[tuple[Text, Text]] = []
    for letter, option in question.options.items():
        mark, colour = ("right", "green") if letter == key.answer else ("wrong", "red")
        rows.append((Text(f"{letter}.", "bold"), Text(printable(option.strip()), "bold")))
        rows.append((Text(mark, colour), Text(printable(key.explanations[letter].strip()))))
    yield from (Text(), _heading(question.name), Text(printable(question.text.strip())), Text())
    yield label_grid(rows)
