"""Probes of a program: further runs, made by mixing the input of its visible `run` cases."""

import json
import re

from grader.checks.programs.entry import ProgramInput, run_cases, run_command
from grader.checks.programs.kind import input_key
from grader.checks.programs.output import tidied
from grader.checks.variations import Inputs
from grader.exercise import Exercise
from grader.sandbox.dialogue import Dialogue
from grader.sandbox.session import Session
from grader.storage import digest

_MAX_CASE_CHARACTERS = 4000  # a larger case is not varied
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,8}")


def run_examples(exercise: Exercise) -> list[Inputs]:
    """Arguments keep their number and their places. Lines of input need not."""
    runs = [entry.run for case, entry in run_cases(exercise) if not case.hidden]
    return [
        {
            "args": tuple(map(_as_value, run.args)),
            "stdin": [_as_value(line) for line in run.typed.splitlines()],
            "files": run.files,
        }
        for run in runs
        if len(_probe(run)) <= _MAX_CASE_CHARACTERS
    ]


def fresh_run_probes(exercise: Exercise, drawn: list[Inputs]) -> list[str]:
    """Without those that are a case's input."""
    taken = {input_key(entry.run) for _, entry in run_cases(exercise)}
    runs = [_as_run(inputs) for inputs in drawn]
    return list(dict.fromkeys(_probe(run) for run in runs if input_key(run) not in taken))


def run_answer(exercise: Exercise, session: Session, probe: str) -> str | None:
    """None for a crash. Students' copies store a hash of these, so they must not change."""
    command = run_command(exercise, run_of(probe))
    dialogue = Dialogue(command._replace(is_isolated=True))
    ending = session.run_program(dialogue)
    if ending.crashed and not dialogue.unanswered:
        return None
    written = {name: tidied(data.decode(errors="replace")) for name, data in ending.written.items()}
    return digest(tidied(dialogue.text("output")), ending.status, sorted(written.items()))


def run_of(probe: str) -> ProgramInput:
    args, stdin, files = json.loads(probe)
    return ProgramInput(tuple(args), stdin, files)


def _as_value(text: str) -> int | str:
    return int(text) if _INTEGER.fullmatch(text) else text


def _as_run(inputs: Inputs) -> ProgramInput:
    args, lines = (tuple(map(str, inputs[key])) for key in ("args", "stdin"))
    return ProgramInput(args, lines, inputs["files"])


def _probe(run: ProgramInput) -> str:
    return json.dumps([run.args, run.typed, run.files], separators=(",", ":"))
