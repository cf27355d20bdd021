"""`grade add-case --run`: a new case that runs the student's file as a program."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from grader.checks import Check
from grader.checks.adding import CaseRequest, Disagreement, NewCase
from grader.checks.context import CheckContext
from grader.checks.programs.dialogue import Dialogue, StillAsking
from grader.checks.programs.entry import (
    ProgramInput,
    RunEntry,
    input_key,
    program_session,
    run_cases,
    run_check,
    run_command,
)
from grader.checks.programs.output import tidied
from grader.checks.programs.screen import as_shown
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.exercise.cases_file import as_text
from grader.exercise.yaml.loader import Loader
from grader.exercise.yaml.writing import case_text, read_value
from grader.sandbox.faults import Fault
from grader.text import decode_utf8, suggest

_YAML_OPTIONS = {"run", "writes", "exit"}
_BLANK = RunEntry(name="")


class NewRun(NewCase):
    """A new case with a `run`."""

    default_name = "Run"
    expected_words = "what you expect"
    taken_words = "all of it"
    without_reference = "Give --prints."

    def __init__(self, exercise: Exercise, request: CaseRequest) -> None:
        super().__init__(exercise, request)
        self._entry = _read_entry({"name": self.name, "why": self.why, **request.options})
        expecting = replace(self._entry, prints="") if request.from_reference else self._entry
        if problem := expecting.problem() or self._entry.misfit(exercise):
            raise UsageError(f"The case can't be added: {problem}")

    def twin(self) -> str | None:
        key, cases = input_key(self._entry.run), run_cases(self.exercise)
        return next((case.place for case, entry in cases if input_key(entry.run) == key), None)

    def expect_what_it_gives(self, reference: CheckContext) -> None:
        self._entry = as_the_reference_does(reference, self._entry)

    def check(self) -> Check:
        return run_check(self._entry, self.hidden)

    def text(self) -> str:
        entry = self._entry
        given = {key: each for key, each in asdict(entry).items() if each != getattr(_BLANK, key)}
        given = {key: [*each] if isinstance(each, tuple) else each for key, each in given.items()}
        why = {"why": given.pop("why")} if entry.why else {}
        first = {"name": entry.name, "run": None}  # it only sets the order
        return case_text(first | given | {"run": run_fields(entry.run)} | why)


def _read_entry(options: Mapping[str, Any]) -> RunEntry:
    """Make an entry of the options. `run`, `writes` and `exit` are written as in cases.yaml."""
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
        return msgspec.convert(fields, RunEntry)
    except msgspec.ValidationError as error:
        raise UsageError(f"The case can't be added: {error}.") from None


def as_the_reference_does(reference: CheckContext, entry: RunEntry) -> RunEntry:
    """Return the entry, expecting all that the reference prints and writes, and its exit status.

    If the reference meets the end of its input and can't deal with that, the entry `waits`.
    """
    command = run_command(reference.exercise, entry.run)._replace(is_isolated=True)
    dialogue, ending = Dialogue(command, counted=entry.sources), None
    with program_session(reference) as session:
        try:
            ending = dialogue.run(session)
        except StillAsking:
            pass
        except Fault as fault:
            raise Disagreement(f"The reference did not finish: {fault}") from None
    if ending is None or (ending.crashed and dialogue.asked_past_end):
        printed = tidied(as_shown(dialogue.output_until_the_input_ended))
        return replace(entry, prints=printed, waits=True)
    if ending.crashed:
        error = dialogue.text("traceback").rstrip().rpartition("\n")[2]
        raise Disagreement(f"The reference raised {error}. If it should, give --exit nonzero.")
    try:
        writes = {name: tidied(decode_utf8(data)) for name, data in ending.written.items()}
    except UnicodeDecodeError:
        raise Disagreement("The reference writes a file that isn't UTF-8 text.") from None
    printed = tidied(as_shown(dialogue.own_lines(*entry.sources)[0]))
    return replace(entry, prints=printed, writes=writes, exit=ending.status or None)


def run_fields(run: ProgramInput) -> dict[str, Any]:
    """Return a program's input as it is written under `run`, without its empty parts."""
    fields = {"args": list(run.args), "stdin": run.typed, "files": run.files}
    return {key: value for key, value in fields.items() if value}
