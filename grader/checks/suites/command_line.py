"""Reading the command with which a test starts the student's file."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from grader.exercise import Exercise, layout
from grader.sandbox.operations.programs import Command
from grader.sandbox.session import Session

NO_PROCESS = "A test can't start a process: it could run student code unconfined."

_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?")
_HARMLESS_OPTION = re.compile(r"-[uBEs]+|-3|-Xutf8")
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`*?~\n]")
_INPUT_FROM_A_FILE = re.compile(r"\s+<\s*([\w./-]+)\s*$")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")


class CommandLines:
    """Reads a test's commands. One that the sandbox can't run faithfully is the author's error."""

    def __init__(self, exercise: Exercise, session: Session) -> None:
        self._exercise, self._session = exercise, session

    def read(self, args: Any, shell: bool, cwd: Any, env: Mapping[str, str] | None) -> Command:
        """Return the command that these arguments of `Popen` stand for."""
        stdin = b""
        if shell and isinstance(args, str) and (found := _INPUT_FROM_A_FILE.search(args)):
            args, stdin = args[: found.start()], Path(cwd or "", found[1]).read_bytes()
        words = self._words(args, shell)
        if words and words[0].endswith(".py"):  # as `./NAME.py`, whatever its first line says
            words.insert(0, "python")
        if not (words and _is_python(words[0])):
            self._refuse("It may run only Python, on the student's file.")
        rest = words[1:]
        while rest and _HARMLESS_OPTION.fullmatch(rest[0]):
            del rest[0]
        module = ""
        match rest:
            case ["-m", module, *arguments]:
                filename = self.file_of_module(module)
            case [path, *arguments] if not path.startswith("-"):
                filename = self.file_at(os.path.join(cwd or "", path))
            case _:
                filename = None
        if filename is None:
            self._refuse(f"It may run only `python {self._exercise.stub.name} ARGUMENTS`.")
        return Command(
            filename=filename,
            args=tuple(map(self.argument, arguments)),
            stdin=stdin,
            folder=self._folder(os.path.realpath(cwd or os.curdir)),
            environment={} if env is None else _changes(env),
            module=module,
        )

    def file_at(self, path: str) -> str | None:
        """Return the student's file that a path means, though it was written for another folder."""
        real = Path(os.path.abspath(path))
        names = [name for name in self._python_files() if real.as_posix().endswith(f"/{name}")]
        if not names:
            return None
        name = max(names, key=len)
        is_in_scratch = self._from_scratch(str(real)) is not None and real.is_file()
        if is_in_scratch and real.read_bytes() != self._session.student_code.files.get(name):
            self._session.refuse(f"A test can't run its own version of {name}.")
        return name

    def file_of_module(self, module: str) -> str | None:
        """Return the student's file that `python -m module` would run, if there is one."""
        stem = module.replace(".", "/")
        names = (f"{stem}/__main__.py", f"{stem}.py")
        return next((name for name in names if name in self._python_files()), None)

    def argument(self, word: str) -> str:
        """Return a program's argument. A data file's path becomes that of the child's copy."""
        exercise = self._exercise
        if not os.path.isabs(word):
            return word
        path = Path(os.path.normpath(word))
        if not any(map(path.is_relative_to, exercise.authors_folders)):
            return word
        for name, source in exercise.data.items():
            if path in (source, source.resolve()):
                return os.path.join(self._session.folder or "", name)
        self._session.refuse(
            "A test passes a path that the student's code may not use. List the file under `data`."
        )

    def _python_files(self) -> list[str]:
        declared = [name for name in layout.students_files(self._exercise) if name.endswith(".py")]
        return [*declared, *self._session.student_code.sources]

    def _words(self, args: Any, shell: bool) -> list[str]:
        is_one_text = isinstance(args, str | bytes | os.PathLike)
        words = [os.fsdecode(word) for word in ([args] if is_one_text else args)]
        if not shell:
            return words
        if len(words) != 1 or _NEEDS_A_SHELL.search(_QUOTED.sub("", words[0])):
            self._refuse("There is no shell. Pass a list of words, and the input as `input=`.")
        return shlex.split(words[0], comments=True)

    def _folder(self, path: str) -> str:
        """Return a working folder from the scratch folder, which stands for the exercise's own."""
        if Path(path) in self._exercise.authors_folders:
            return ""
        folder = self._from_scratch(path)
        if folder is None and self._session.folder:
            self._refuse("`cwd` must be the test's own folder, or lie in `tmp_path`.")
        return folder or ""

    def _from_scratch(self, path: str) -> str | None:
        scratch = self._session.folder and os.path.realpath(self._session.folder)
        real = Path(os.path.realpath(path))
        return str(real.relative_to(scratch)) if scratch and real.is_relative_to(scratch) else None

    def _refuse(self, advice: str) -> NoReturn:
        self._session.refuse(f"{NO_PROCESS} {advice}")


def _is_python(word: str) -> bool:
    return word == sys.executable or bool(_PYTHON.fullmatch(os.path.basename(word)))


def _changes(env: Mapping[str, str]) -> dict[str, str | None]:
    """Return how `env` differs from the test's environment, which the student is not given."""
    wanted = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    changed = {name: value for name, value in wanted.items() if os.environ.get(name) != value}
    return {**dict.fromkeys(os.environ.keys() - wanted.keys()), **changed}
