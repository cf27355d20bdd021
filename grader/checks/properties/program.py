"""What a property knows as `program` and `reference_program`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from grader.checks.programs.dialogue import Dialogue
from grader.checks.programs.entry import names_problem
from grader.checks.programs.output import tidied
from grader.checks.programs.screen import as_shown
from grader.checks.properties.solution import Solution, replaced
from grader.errors import ExerciseError
from grader.sandbox.operations.programs import Command, RaiseCrash
from grader.sandbox.session import Session
from grader.text import decode_utf8


@dataclass(frozen=True)
class ProgramRun:
    """What came of one run of the program. Its texts are tidied as a `run` case's are."""

    prints: str
    raw: str = field(repr=False, compare=False)  # the output untidied, with any colours
    errors: str
    exit: int
    writes: dict[str, str]  # the files that it made or changed


class RunnableProgram:
    """Runs the student's file as a program, each time in the folder as it first was.

    An exception in the program is raised, as by a call.
    """

    def __init__(self, session: Session, solution: Solution, bare: Command) -> None:
        self._session, self._solution, self._bare = session, solution, bare

    def __repr__(self) -> str:
        return "program"

    def __call__(
        self,
        *,
        args: Iterable[object] = (),
        stdin: str | Iterable[object] = "",
        files: Mapping[str, str] | None = None,
    ) -> ProgramRun:
        session, files = self._session, files or {}
        if problem := names_problem(list(files)):
            raise ExerciseError(f"program(files=...): {problem}")
        if isinstance(args, str):
            raise ExerciseError("program(args=...) takes a list, with one item for each argument.")
        if replaced(self._solution):
            raise ExerciseError("`provide` doesn't reach `program`. Use them in two properties.")
        typed = stdin if isinstance(stdin, str) else "".join(f"{line}\n" for line in stdin)
        command = self._bare._replace(
            args=tuple(map(str, args)),
            stdin=typed.encode(errors="replace"),
            files={name: text.encode(errors="replace") for name, text in files.items()},
            is_isolated=True,
        )
        dialogue = Dialogue(command)
        ending = dialogue.run(session)
        if ending.crashed:
            session.perform(RaiseCrash())
        written = ending.written.items()
        return ProgramRun(
            prints=tidied(as_shown(dialogue.own_lines("output")[0])),
            raw=dialogue.output,
            errors=tidied(as_shown(dialogue.text("errors"))),
            exit=ending.status,
            writes={name: tidied(decode_utf8(data, "replace")) for name, data in written},
        )
