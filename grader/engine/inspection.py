"""Loading a submission once, with no input, so that what is wrong with the file is said once."""

from collections.abc import Iterator
from difflib import get_close_matches

from msgspec.structs import replace

from grader.checks.context import CheckContext, code_at, place
from grader.checks.evidence import lacks_in
from grader.checks.outcome import DID_NOT_LOAD, IS_FORBIDDEN, Detail, Outcome
from grader.engine.cache import Inspection
from grader.exercise import Definitions
from grader.sandbox.children import Children, Loading
from grader.sandbox.faults import SLOW_OR_ENDLESS
from grader.sandbox.loading import LIBRARIES, SkippedStatement
from grader.sandbox.protocol import Compiled, Loaded
from grader.sandbox.session import LOADING, printed_text
from grader.text import printable

_MAX_NOTES = 5  # of one sort
_HOW_IT_STOPPED = {"EOFError": "waits for input", "SystemExit": "exits"}


def inspect(context: CheckContext, children: Children) -> Inspection:
    """Load the submission, and say what is wrong with it. The child is left for the first check."""
    children.start_over()
    child = children.take()
    children.release(child, unused=not child.loading.fault)
    compiled, skipped = children.loader.compiled, children.loader.skipped_statements
    notes: list[str] = []
    cell_by_name: dict[str, str] = {}
    if child.loading.fault or not compiled:
        outcome = _load_fault(child.loading)
    elif compiled.syntax_errors or compiled.forbidden_uses:
        outcome, reasons = _refusal(context, compiled)
        notes = [*context.submission.notes, *reasons]
    else:
        loaded, folder = child.loading.loaded, child.loading.folder
        lacks = [
            lack for _, kind, said, _ in loaded.failures for lack in lacks_in(kind, said, folder)
        ]
        outcome = Outcome("passed", lacks=lacks)
        if context.submission.is_notebook:
            from grader.checks.clues.in_cells import failed_cells

            cell_by_name, sequels = failed_cells(context, compiled, loaded, skipped)
            first_failures = [failure for failure in loaded.failures if failure[0] not in sequels]
            loaded = loaded._replace(failures=first_failures)
        notes = [*context.submission.notes, *_remarks(context, compiled, loaded)]
    if any(statement.maybe_machine_fault for statement in skipped):
        outcome = replace(outcome, maybe_machine_fault=True)
    return Inspection(
        outcome=outcome,
        dependencies=[],
        notes=[printable(note, 800) for note in (*_left_out(context, skipped, outcome), *notes)],
        limits_held=children.limits_held,
        skipped_statements=list(skipped),
        failed_cell_by_name=cell_by_name,
        all_parse=not compiled or compiled.all_parse,
    )


def _left_out(
    context: CheckContext, skipped_statements: list[SkippedStatement], outcome: Outcome
) -> Iterator[str]:
    student_code = context.student_code
    causes = {
        "loops": f"took too long. {SLOW_OR_ENDLESS}",
        "sleeps": "waited for too long.",
        "asks": "kept asking for input.",
        "memory": f"needed over {student_code.memory_mb} MB.",
        "crashed": "ended the process.",
    }
    sequel = "It was left out." if outcome.failed else "It was left out, and the rest was graded."
    for skipped in sorted(skipped_statements):
        if skipped.number != LIBRARIES:
            where = place(context, skipped.file, skipped.line)
            code = code_at(context, skipped.file, skipped.line)
            yield f"While your file loaded, {where} {causes[skipped.cause]} {sequel}\n    {code}"


def _load_fault(loading: Loading) -> Outcome:
    fault = loading.fault
    assert fault
    return Outcome(
        fault.verdict,
        printable(f"While your file loaded: {fault.message}"),
        Detail(printed=printable(printed_text(loading.printed))),
        called=[LOADING],
        stuck_in=LOADING if fault.verdict == "timeout" else None,
        signature=fault.verdict,
        maybe_machine_fault=fault.maybe_machine_fault,
    )


def _refusal(context: CheckContext, compiled: Compiled) -> tuple[Outcome, list[str]]:
    """Return the outcome and the notes for a file that Python or the exercise refuses."""
    if compiled.syntax_errors:
        file, line, problem = compiled.syntax_errors[0]
        code = f"\n    {code_at(context, file, line)}" if "Error" in problem else ""
        note = f"Python can't read your file at {place(context, file, line)}: {problem}{code}"
        return Outcome("error", DID_NOT_LOAD, signature="syntax"), [note]
    notes = [
        f"This exercise forbids `{name}`, used at {place(context, file, line)}."
        for file, line, name in compiled.forbidden_uses[:_MAX_NOTES]
    ]
    return Outcome("failed", IS_FORBIDDEN, signature="forbidden"), notes


def _remarks(context: CheckContext, compiled: Compiled, loaded: Loaded) -> list[str]:
    """Return the notes on a file that can be graded."""
    notes = []
    for file, line, name in compiled.edited_copies[:_MAX_NOTES]:
        notes.append(
            f"Your copy of `{name}` at {place(context, file, line)} differs from the provided one. "
            "You were graded with the provided one."
        )
    for file, line, name in compiled.breakpoints[:1]:
        notes.append(f"`{name}()` at {place(context, file, line)} was ignored. Remove it.")
    for file, line, name in compiled.not_imported[:1]:
        notes.append(
            f"`{name}` at {place(context, file, line)} is not imported. That works here, but "
            f"plain Python needs `from provided import {name}`."
        )
    missing = [name for name in context.exercise.files if context.submission.lacks(name)]
    notes += [f"{name} was not handed in." for name in missing]
    # A notebook's notes say why its cells were skipped.
    if context.submission.source.strip() or context.submission.notes:
        notes += _failed_lines(context, loaded)
        notes += _rebound_names(context, loaded)
        notes += _undefined_names(context, loaded.names)
    elif not context.submission.answers:  # a notebook may be all written answers
        notes.append("Your file is empty. Did you save it?")
    return notes


def _failed_lines(context: CheckContext, loaded: Loaded) -> Iterator[str]:
    main = context.student_code.filename
    for statement, kind, message, traceback in loaded.failures[:3]:
        line = next((at for file, at, _ in traceback if file == main), statement)
        if not context.submission.has_main_file:  # then it was the package that loaded
            yield f"While {context.student_code.module} loaded, it raised {kind}: {message[:300]}"
            continue
        what = _HOW_IT_STOPPED.get(kind, f"raised {kind}: {message[:300]}")
        yield (
            f"While your file loaded, {place(context, main, line)} {what}. The rest was graded."
            f"\n    {code_at(context, main, line)}"
        )


def _rebound_names(context: CheckContext, loaded: Loaded) -> Iterator[str]:
    student_code, right = context.student_code, context.definitions or Definitions()
    opened = {*student_code.functions, *student_code.classes, *right.functions, *right.classes}
    for name, line in [each for each in loaded.rebound if each[0] in opened][:_MAX_NOTES]:
        yield (
            f"`{name}` is replaced at {place(context, student_code.filename, line)}, so what you "
            f"defined earlier under that name is not graded.\n"
            f"    {code_at(context, student_code.filename, line)}"
        )


def _undefined_names(context: CheckContext, names: list[str]) -> Iterator[str]:
    student_code = context.student_code
    others = {name[:80] for name in names[:2000]} - {*student_code.functions}
    classes = () if context.exercise.packages else student_code.classes
    for name in (*student_code.functions, *classes):
        if name not in names and "." not in name:  # a package is imported only when it is used
            close = get_close_matches(name, others, n=1)
            advice = f" It has `{close[0]}`: is that misspelt?" if close else ""
            yield f"Your file doesn't define `{name}`.{advice}"
