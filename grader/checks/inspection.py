"""Loading a submission once, with no input, so that what is wrong with the file is said once."""

from difflib import get_close_matches
from typing import Any

from grader.checks.evidence import failure, place, source_line
from grader.checks.model import CheckContext, Outcome
from grader.sandbox.channel import Fault
from grader.sandbox.session import LOADING
from grader.text import printable


def inspect(bench: CheckContext) -> Outcome:
    """Any verdict but `passed` stands for every check."""
    with bench.session() as session:
        try:
            session.start()
        except Fault as fault:
            session.close()
            return failure(session, fault.verdict, f"While your file loaded: {fault.message}")
    found = bench.program.prepared or {}
    notes = [*bench.submission.notes]
    for file, line, problem in found["syntax"]:
        code = f"\n    {source_line(bench, file, line)}" if "Error" in problem else ""
        notes.append(f"Python can't read your file at {place(bench, file, line)}: {problem}{code}")
        return Outcome("error", "Your file did not load.", notes=_clean(notes), mark="syntax")
    for file, line, name in found["forbidden"][:5]:
        notes.append(f"This exercise forbids `{name}`, used at {place(bench, file, line)}.")
    if found["forbidden"]:
        message = "Your file uses a forbidden name."
        return Outcome("failed", message, notes=_clean(notes), mark="forbidden")
    for file, line, name in found["edited"][:5]:
        notes.append(
            f"Your copy of `{name}` at {place(bench, file, line)} differs from the provided one. "
            "You were graded with the provided one."
        )
    notes += [
        f"{name} was not handed in."
        for name in bench.exercise.files
        if name not in bench.submission.files
    ]
    try:
        notes += _loading_notes(bench, *session.loaded)
    except (TypeError, ValueError):
        return Outcome("crashed", "Your code garbled its link with the grader.", called=[LOADING])
    return Outcome("passed", notes=_clean(notes))


def _loading_notes(bench: CheckContext, names: list[str], failures: list[Any]) -> list[str]:
    notes = []
    main = bench.program.filename
    for line, kind, message, frames in list(failures)[:3]:
        line = next((int(at) for file, at, _ in frames if file == main), int(line))
        what = {"EOFError": "waits for input", "SystemExit": "exits"}.get(
            kind, f"raised {kind}: {str(message)[:300]}"
        )
        notes.append(
            f"While your file loaded, {place(bench, main, line)} {what}. The rest was graded."
            f"\n    {source_line(bench, main, line)}"
        )
    if not bench.submission.source.strip():
        return ["Your file is empty. Did you save it?"]
    known = [name[:80] for name in names if isinstance(name, str)][:2000]
    for name in (*bench.program.functions, *bench.program.classes):
        if name not in names:
            close = get_close_matches(name, set(known) - set(bench.program.functions), n=1)
            advice = f" It has `{close[0]}`: is that misspelt?" if close else ""
            notes.append(f"Your file doesn't define `{name}`.{advice}")
    return notes


def _clean(notes: list[str]) -> list[str]:
    return [printable(note, 800) for note in notes]
