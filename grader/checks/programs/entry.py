"""Cases that run the student's file as a program."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct, field

from grader.checks import Check, entry_options
from grader.checks.context import CheckContext
from grader.checks.programs.leniency import Leniency
from grader.exercise import Amount, Exercise, SubjectCase, SubjectEntry, several
from grader.exercise.layout import declared_files, reference_files
from grader.sandbox.children import Children
from grader.sandbox.operations.programs import PROGRAM, Command
from grader.sandbox.session import Session
from grader.storage import digest
from grader.text import suggest

KIND = "program"
_IGNORABLE = ["case", "spacing"]


class ProgramInput(Struct, frozen=True):
    """What a program is given."""

    args: tuple[str, ...] = ()
    stdin: str | tuple[str, ...] = ""  # the text, or its lines
    files: dict[str, str] = {}

    @property
    def typed(self) -> str:
        stdin = self.stdin
        text = stdin if isinstance(stdin, str) else "".join(f"{line}\n" for line in stdin)
        return text.replace("\r\n", "\n")


class RunEntry(SubjectEntry, frozen=True, kw_only=True):
    """An item of cases.yaml that has a `run`."""

    text_keys: ClassVar = "run", "prints", "prints_in_order", "prints_match", "writes"

    run: ProgramInput = ProgramInput()
    prints: str | None = None
    prints_in_order: str | tuple[str, ...] | None = None
    prints_match: str | None = None
    writes: dict[str, str] = field(default_factory=dict)
    waits: bool = False
    exit: Annotated[int, Meta(ge=0, le=255)] | Literal["nonzero"] | None = None
    ignore: str | tuple[str, ...] = ()
    tolerance: Amount | None = None
    prompts: bool = False

    @property
    def leniency(self) -> Leniency:
        return Leniency(several(self.ignore), self.tolerance)

    @property
    def sources(self) -> tuple[str, ...]:
        """What counts as its output, of all that passes through the terminal."""
        return ("output", "prompt") if self.prompts else ("output",)

    def problem(self) -> str | None:
        if problem := self._leniency_problem():
            return problem
        if self.waits and (self.exit is not None or self.writes):
            return "a program that `waits` has not ended. Put `exit` or `writes` in another case."
        if self.prints_in_order is not None:
            pieces = several(self.prints_in_order)
            if not (pieces and all(piece.strip() for piece in pieces)):
                return "`prints_in_order` needs texts that aren't empty, or any output would pass."
        if any("\0" in arg for arg in self.run.args):
            return "an argument can't hold a null character. Remove it."
        return _pattern_problem(self.prints_match) or names_problem([*self.run.files, *self.writes])

    def _leniency_problem(self) -> str | None:
        ignore = several(self.ignore)
        if unknown := [word for word in ignore if word not in _IGNORABLE]:
            return f"`ignore` has no `{unknown[0]}`. {suggest(unknown[0], _IGNORABLE)}"
        has_text = self.prints is not None or self.prints_in_order is not None
        has_pattern = self.prints_match is not None
        for setting, is_set, has_effect in (
            ("prompts", self.prompts, has_text or has_pattern),
            ("ignore: case", "case" in ignore, has_text or has_pattern or self.writes),
            ("ignore: spacing", "spacing" in ignore, has_text or self.writes),
            ("tolerance", self.tolerance is not None, has_text or self.writes),
        ):
            if is_set and not has_effect:
                return f"`{setting}` has no effect here. Add `prints`, or remove it."
        return None

    def misfit(self, exercise: Exercise) -> str | None:
        if (package := package_to_run(exercise)) and not exercise.is_students_copy:
            start = f"{package}/__main__.py"
            if start not in (*declared_files(exercise), *reference_files(exercise)):
                return f"there is no program to run. Add {exercise.stub.name} or {start}."
        own = {exercise.stub.name, "provided.py", *exercise.files}
        for name in self.run.files:
            if name in own:
                return f"`files` would replace {name}. Give that file another name."
            for other in (*own, *exercise.data, *self.run.files):
                if other.startswith(f"{name}/") or name.startswith(f"{other}/"):
                    return f"`{name}` and `{other}` need one name for a file and for a folder."
        return None


def _pattern_problem(pattern: str | None) -> str | None:
    if pattern == "":
        return "`prints_match` is empty, so any output would pass. Give a regular expression."
    try:
        re.compile(pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        return f"`prints_match` is not a regular expression: {error}. Put `\\` before a plain sign."
    return None


def names_problem(names: list[str]) -> str | None:
    for name in names:
        is_plain = PurePosixPath(name).as_posix() == name != "." and name.isprintable()
        if not is_plain or PureWindowsPath(name).anchor or "\\" in name or ".." in name.split("/"):
            return f"write `{name}` as a path inside the program's folder, such as `data/in.txt`."
    return None


def package_to_run(exercise: Exercise) -> str | None:
    """Return the package to run as by `python -m`, where the work has no main file."""
    if exercise.needs_main_file or not exercise.packages:
        return None
    return exercise.name if exercise.name in exercise.packages else exercise.packages[0]


def run_cases(exercise: Exercise) -> list[tuple[SubjectCase, RunEntry]]:
    cases = exercise.subject_cases
    return [(case, case.entry) for case in cases if isinstance(case.entry, RunEntry)]


def bare_command(exercise: Exercise) -> Command:
    """Return the command that starts the program with no arguments and no input."""
    if package := package_to_run(exercise):
        return Command(f"{package}/__main__.py", module=package)
    return Command(exercise.stub.name)


def run_command(exercise: Exercise, run: ProgramInput) -> Command:
    files = {name: text.encode(errors="replace") for name, text in run.files.items()}
    stdin = run.typed.encode(errors="replace")
    return bare_command(exercise)._replace(args=run.args, stdin=stdin, files=files)


def input_key(run: ProgramInput) -> str:
    """Return a hash that is the same for runs that are given the same."""
    return digest(run.args, run.typed, sorted(run.files.items()))


def program_session(context: CheckContext) -> Session:
    """Return a session whose child has run none of the file. Only the engine can ask for one."""
    assert isinstance(context.children, Children)
    return Session(
        context.children.for_programs(), context.student_code, abandoned=context.abandoned
    )


def run_check(entry: RunEntry, hidden: bool) -> Check:
    """Return the check that makes this run."""
    output = entry.prints, entry.prints_in_order, entry.prints_match, entry.writes
    manner = sorted(several(entry.ignore)), entry.tolerance, entry.prompts
    return Check(
        id=entry.name,
        name=entry.name,
        kind=KIND,
        hidden=hidden,
        options=entry_options(entry),
        spec=entry,
        content=digest(input_key(entry.run), output, manner, entry.waits, entry.exit),
        runs_authors_code=False,
        subject=PROGRAM,
        why=entry.why.strip() or None,
    )
