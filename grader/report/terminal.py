"""Drawing a report in a terminal. Everything goes in as Text, so nothing is read as markup."""

from collections.abc import Iterator, Sequence

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from grader.checks.registry import kind_named
from grader.exercise import Exercise
from grader.exercise.copies import is_self_study
from grader.report import CheckResult, Report
from grader.report.failure_block import draw_failure, fit_failure
from grader.report.failures import (
    DETAILED,
    Failure,
    first_failures,
    first_to_mend,
    notes_with_failures,
    traced_failures,
)
from grader.report.rows import draw_sections
from grader.report.widgets import WIDTH, height, label_grid, plain_text, to_ascii
from grader.text import count, printable

_BAR_WIDTH = 30
_SCREEN_LINES = 23  # of 24, since the shell's prompt takes one
_FAILURE_LINES = 11  # what `grade watch` has left on that screen, under a likely mistake


def print_report(report: Report, console: Console, reveal: bool = False) -> None:
    """Print the whole report, in characters that this terminal has."""
    width = min(console.width, WIDTH)
    if console.options.ascii_only:
        with console.capture() as capture:
            console.print(draw(report, reveal), width=width)
        console.file.write(to_ascii(capture.get()))
    else:
        console.print(draw(report, reveal), width=width)


def draw(report: Report, reveal: bool = False) -> RenderableType:
    """Draw the whole report. With `reveal`, show every hidden failure that has detail too."""
    title = Text(printable(report.title), "bold")
    file = Text(f"  {printable(report.file)}", "dim")
    if reveal or traced_failures(report.checks):
        feedback = draw_whole_feedback(report.checks, report.notes, report.diagnosis, reveal)
        ending = [*feedback, *draw_score(report)]
    else:
        ending = _last_screen(report)
    rows = draw_sections(report.checks, every_failure=reveal)
    return Group(Text.assemble(title, file), *rows, *ending)


def _last_screen(report: Report) -> list[RenderableType]:
    """Draw the feedback and the score so that the first failure is still in view at the end."""
    failures = first_failures(report.checks, DETAILED)
    notes = list(_draw_notes(report.checks, report.notes, report.diagnosis))
    ending = [*draw_diagnosis(report.diagnosis), *draw_score(report)]
    if not failures:
        return [*notes, *ending]
    room = _SCREEN_LINES - height(*ending)
    above: list[RenderableType] = []
    if room - height(*notes) < min(_FAILURE_LINES, height(draw_failure(failures[0]))):
        above, notes = notes, []
    room -= height(*notes)
    first, in_full = fit_failure(failures[0], room)
    others = list(_draw_failures(failures[1:]))
    if in_full or height(first, *others) > room:
        others = []
    return [*above, *in_full, Text(), first, *others, *notes, *ending]


def draw_feedback(
    checks: Sequence[CheckResult],
    notes: Sequence[str] = (),
    diagnosis: str | None = None,
) -> Iterator[RenderableType]:
    """Draw the feedback for a screen that is read from its top. The first failure is cut to fit."""
    if failures := first_failures(checks, DETAILED):
        first, in_full = fit_failure(failures[0], _FAILURE_LINES)
        yield from (Text(), first, *in_full)
    yield from _draw_failures(failures[1:])
    yield from _draw_notes(checks, notes, diagnosis)
    yield from draw_diagnosis(diagnosis)


def draw_whole_feedback(
    checks: Sequence[CheckResult], notes: Sequence[str], diagnosis: str | None, reveal: bool
) -> Iterator[RenderableType]:
    """Draw the first failures at any length, the notes, and the likely mistake."""
    # A trace is long, and was asked for, so no other failure competes with it.
    failures = traced_failures(checks) or first_failures(checks, DETAILED)
    if reveal:
        shown = [failure.check for failure in failures]
        hidden = [check for check in checks if check.hidden and check.detail]
        failures += [Failure(check, []) for check in hidden if check not in shown]
    yield from _draw_failures(failures)
    yield from _draw_notes(checks, notes, diagnosis)
    yield from draw_diagnosis(diagnosis)


def _draw_failures(failures: list[Failure]) -> Iterator[RenderableType]:
    for failure in failures:
        yield from (Text(), draw_failure(failure))


def _draw_notes(
    checks: Sequence[CheckResult], notes: Sequence[str], diagnosis: str | None
) -> Iterator[RenderableType]:
    unpassed = [check for check in checks if check.verdict != "passed"]
    rows = _labelled_rows(
        "Note", "yellow", [*notes_with_failures(notes, checks), *_notes_on(unpassed)]
    )
    right = [c for c in checks if kind_named(c.kind).explains_passes and not c.failed]
    rows += _labelled_rows("Note", "green", [f"{c.name}: {c.message}" for c in right if c.message])
    if not (diagnosis or any(check.detail for check in unpassed)):  # one thing at a time
        rows += _labelled_rows("Hint", "cyan", _hidden_hints(unpassed))
    if rows:
        yield from (Text(), label_grid(rows))


def draw_diagnosis(diagnosis: str | None) -> Iterator[RenderableType]:
    """Draw the likely mistake in a box, if there is one."""
    if diagnosis:
        hint = Text(printable(diagnosis))
        yield Text()
        yield Panel(hint, title="Likely mistake", title_align="left", border_style="cyan")


def feedback_text(
    checks: Sequence[CheckResult], notes: Sequence[str] = (), diagnosis: str | None = None
) -> str:
    """Return the whole feedback as plain text. Lines keep the spaces that pad them."""
    return plain_text(*draw_whole_feedback(checks, notes, diagnosis, reveal=False))


def failure_text(failure: Failure) -> str:
    """Return one failure as plain text, with nothing shortened or padded."""
    lines = plain_text(draw_failure(failure)).splitlines()
    return "\n".join(line.rstrip() for line in lines)


def draw_score(report: Report) -> Iterator[RenderableType]:
    """Draw the score with its bar, what to do next, and how the code was confined."""
    colour = _score_colour(report)
    if report.max_score:
        filled = int(_BAR_WIDTH * min(1, report.score / report.max_score))
    else:
        filled = _BAR_WIDTH if report.passed else 0
    pass_mark = f"  pass mark {report.shown_pass_mark}" if report.pass_mark is not None else ""
    yield Text()
    yield Text.assemble(
        score_label(report),
        ("━" * filled, colour),
        ("·" * (_BAR_WIDTH - filled), "dim"),
        (pass_mark, "dim"),
    )
    if report.extra_credit:
        yield Text(report.extra_credit)
    yield Text(printable(next_step(report)))
    yield Text(f"Sandbox: {', '.join(report.protections)}", "dim")


def score_label(report: Report) -> Text:
    """Return the score in its colour, with room after it for a bar."""
    return Text(f"Score {report.shown_score}  ", f"bold {_score_colour(report)}")


def _score_colour(report: Report) -> str:
    if report.passed:
        return "green"
    return "yellow" if report.score else "red"


def next_step(report: Report) -> str:
    """Return one sentence on where the student stands, or on what to mend first."""
    failures = [check for check in report.checks if check.falls_short]
    if not failures and (extra := first_to_mend(report.checks)):
        visible = " visible" if report.hidden_remaining else ""
        return f'Every required{visible} check passed. For extra credit, try "{extra.name}".'
    if not failures and (left := report.hidden_remaining):
        remain = "remains" if left == 1 else "remain"
        return f"All visible checks passed; {count(left, 'hidden check')} {remain}."
    if not failures:
        pending = any(check.verdict == "pending" for check in report.checks)
        return "Every automatic check passed." if pending else "All checks passed. Well done!"
    if report.passed:
        return f"You reached the pass mark, with {count(len(failures), 'check')} still to mend."
    if report.diagnosis:
        return "Next: mend the likely mistake above, then grade again."
    if report.notes and not any(check.detail for check in failures):
        return "Next: start with the note above, then grade again."
    first = first_to_mend(report.checks)
    if first is None or (first.hidden and not first.message):
        return "Next: only hidden checks fail. Their names say what to reread in the task."
    return f'Next: make "{first.name}" pass, then grade again.'


def solution_offer(exercise: Exercise, report: Report | None) -> str | None:
    """Return a pointer to the model answer or the solution, for a learner in a self-study copy."""
    if report and any(check.verdict != "passed" for check in report.ready_to_self_mark):
        return f"To mark your written work: grade self-mark {exercise.name}"
    if report and report.passed and exercise.reference and is_self_study(exercise.root):
        return f"To compare with the reference: grade solution {exercise.name}"
    return None


def _notes_on(failures: list[CheckResult]) -> list[str]:
    """Return the notes that say why some checks were skipped or left to a person."""
    skipped = [check.message for check in failures if check.verdict == "skipped"]
    pending = [check for check in failures if check.verdict == "pending"]
    left = [f"{check.name}: {check.message}" for check in pending if check.self_marked]
    pending = [check for check in pending if not check.self_marked]
    left += [f'"{check.name}" is left to a person to mark.' for check in pending]
    # Further lines say why that person would find nothing.
    return skipped + left + [line for check in pending for line in check.message.split("\n")[1:]]


def _hidden_hints(failures: list[CheckResult]) -> list[str]:
    failed = [check for check in failures if check.hidden and check.verdict == "failed"]
    hints = [f"{check.name}: {check.hint}" for check in failed if check.shown_hint]
    return hints[:DETAILED]


def _labelled_rows(label: str, style: str, texts: list[str]) -> list[tuple[Text, str]]:
    """Return a labelled row for each distinct text."""
    return [(Text(label, style), printable(text)) for text in dict.fromkeys(texts) if text]
