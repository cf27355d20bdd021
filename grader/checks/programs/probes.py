"""Probes of a program: further runs, made by mixing the input of its visible `run` cases."""

import json
import re
from random import Random

from grader.checks.context import CheckContext
from grader.checks.probes import (
    MAX_CASE_CHARACTERS,
    RAISED,
    Probe,
    Probes,
    half_of,
    vary,
    within_room,
)
from grader.checks.programs.dialogue import Dialogue
from grader.checks.programs.entry import (
    ProgramInput,
    input_key,
    program_session,
    run_cases,
    run_command,
)
from grader.checks.programs.output import tidied
from grader.checks.variations import Inputs
from grader.exercise import Exercise
from grader.sandbox.session import Session
from grader.storage import digest

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,8}")


class RunProbes(Probes):
    """Runs of the program, each as its `[args, stdin, files]`."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise

    def draw(self, random: Random) -> list[Probe]:
        cases = run_cases(self._exercise)
        visible = [entry.run for case, entry in cases if not case.hidden]
        examples = [_as_inputs(run) for run in visible if len(_probe(run)) <= MAX_CASE_CHARACTERS]
        taken = {input_key(entry.run) for _, entry in cases}
        runs = map(_as_run, vary(examples, random).values())
        fresh = list(dict.fromkeys(_probe(run) for run in runs if input_key(run) not in taken))
        return within_room(half_of(fresh, random))

    def session(self, context: CheckContext) -> Session:
        return program_session(context)

    def answer(self, session: Session, probe: Probe) -> str:
        command = run_command(self._exercise, run_of(probe))
        dialogue = Dialogue(command._replace(is_isolated=True))
        ending = dialogue.run(session)
        if ending.crashed and not dialogue.asked_past_end:
            return RAISED
        files = ending.written.items()
        written = {name: tidied(data.decode(errors="replace")) for name, data in files}
        return digest(tidied(dialogue.text("output")), ending.status, sorted(written.items()))


def run_of(probe: Probe) -> ProgramInput:
    """Return the input that a probe stands for."""
    args, stdin, files = json.loads(probe)
    return ProgramInput(tuple(args), stdin, files)


def _as_inputs(run: ProgramInput) -> Inputs:
    """Return a run as values to vary. Arguments keep their number and places. Lines need not."""
    return {
        "args": tuple(map(_as_value, run.args)),
        "stdin": [_as_value(line) for line in run.typed.splitlines()],
        "files": run.files,
    }


def _as_value(text: str) -> int | str:
    return int(text) if _INTEGER.fullmatch(text) else text


def _as_run(inputs: Inputs) -> ProgramInput:
    args, lines = (tuple(map(str, inputs[key])) for key in ("args", "stdin"))
    return ProgramInput(args, lines, inputs["files"])


def _probe(run: ProgramInput) -> str:
    return json.dumps([run.args, run.typed, run.files], separators=(",", ":"))
