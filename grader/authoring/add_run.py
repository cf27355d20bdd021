"""Appending a `run` case that the reference agrees with."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from grader.authoring.add_case import (
    FROM_REFERENCE,
    Disagreement,
    append_case,
    free_name,
    refuse_disagreement,
)
from grader.checks.programs.entry import (
    ProgramInput,
    RunEntry,
    input_key,
    program_session,
    run_cases,
    run_command,
)
from grader.checks.programs.kind import run_check
from grader.checks.programs.output import tidied
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import Exercise, layout
from grader.exercise.cases_file import as_text
from grader.exercise.yaml.loader import Loader
from grader.exercise.yaml.writing import case_text, read_value
from grader.local import open_grader
from grader.sandbox.dialogue import Dialogue, StillAsking
from grader.sandbox.faults import Fault
from grader.text import decode_utf8, suggest

_YAML_OPTIONS = {"run", "writes", "exit"}
_BLANK = RunEntry(name="")


def read_entry(exercise: Exercise, options: dict[str, Any]) -> RunEntry:
    """From the command line, where `run`, `writes` and `exit` are written as in cases.yaml."""
    fields = dict(options)
    for key in _YAML_OPTIONS & options.keys():
        fields[key] = read_value(options[key], f"--{key}")
        if key in RunEntry.text_keys:
            loader = Loader(options[key])
            node = loader.get_single_node()
            fields[key] = node and loader.construct_document(as_text(node))
    known = list(ProgramInput.__struct_fields__)
    for key in fields["run"] if isinstance(fields["run"], dict) else ():
        if key not in known:
            raise UsageError(f"--run has an unknown key `{key}`. {suggest(key, known)}")
    try:
        entry = msgspec.convert(fields, RunEntry)
    except msgspec.ValidationError as error:
        raise UsageError(f"The case can't be added: {error}.") from None
    if problem := entry.problem() or entry.misfit(exercise):
        raise UsageError(f"The case can't be added: {problem}")
    return entry


def add_run(
    exercise: Exercise, entry: RunEntry, hidden: bool, from_reference: bool
) -> tuple[Path, str]:
    """The file and the text added. `from_reference` expects all that the reference does."""
    entry = replace(entry, name=entry.name or free_name(exercise, "Run"))
    for case, other in run_cases(exercise):
        if input_key(other.run) == input_key(entry.run):
            raise UsageError(f"There is a case with this input already, at {case.place}.")
    if exercise.reference:
        with open_grader(exercise) as grader:
            if from_reference:
                entry = as_the_reference_does(grader, entry)
            refuse_disagreement(grader, run_check(entry, hidden), "what you expect")
    elif from_reference:
        raise UsageError(f"There is no solutions/{exercise.name}/reference.py. Give --prints.")
    text = case_text(_fields(entry))
    path = exercise.checks_folder(hidden) / layout.CASES
    append_case(path, text)
    return path, text


def as_the_reference_does(grader: Grader, entry: RunEntry) -> RunEntry:
    """A reference that meets the end of its input, and can't deal with that, `waits`."""
    assert grader.reference
    command = run_command(grader.exercise, entry.run)._replace(is_isolated=True)
    dialogue, ending = Dialogue(command), None
    with program_session(grader.context(grader.reference)) as session:
        try:
            ending = session.run_program(dialogue)
        except StillAsking:
            pass
        except Fault as fault:
            raise Disagreement(f"The reference did not finish: {fault}") from None
    entry = replace(entry, why=f"{entry.why} {FROM_REFERENCE}".strip())
    if ending is None or (ending.crashed and dialogue.unanswered):
        return replace(entry, prints=tidied(dialogue.output_until_the_input_ended), waits=True)
    if ending.crashed:
        error = dialogue.text("traceback").rstrip().rpartition("\n")[2]
        raise Disagreement(f"The reference raised {error}. If it should, give --exit nonzero.")
    try:
        writes = {name: tidied(decode_utf8(data)) for name, data in ending.written.items()}
    except UnicodeDecodeError:
        raise Disagreement("The reference writes a file that isn't UTF-8 text.") from None
    printed = tidied(dialogue.text("output"))
    return replace(entry, prints=printed, writes=writes, exit=ending.status or None)


def run_fields(run: ProgramInput) -> dict[str, Any]:
    fields = {"args": list(run.args), "stdin": run.typed, "files": run.files}
    return {key: value for key, value in fields.items() if value}


def _fields(entry: RunEntry) -> dict[str, Any]:
    given = {key: value for key, value in asdict(entry).items() if value != getattr(_BLANK, key)}
    if isinstance(entry.prints_in_order, tuple):
        given["prints_in_order"] = list(entry.prints_in_order)
    why = {"why": given.pop("why")} if entry.why else {}
    return {"name": entry.name, "run": None} | given | {"run": run_fields(entry.run)} | why
