"""The entry point of `grade`: it picks a command, runs it, and turns errors into exit codes.

Each command has a module, which is imported only when the command runs.
"""

import atexit
import errno
import gc
import io
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from grader.errors import GradeError, GraderError, UsageError

_COMMANDS = {
    "run": "run",
    "list": "listing",
    "hint": "hint",
    "watch": "watch",
    "cards": "cards",
    "debug": "debug",
    "submit": "submit",
    "reset": "reset",
    "solution": "solution",
    "self-mark": "self_mark",
    "init": "init",
    "new": "new",
    "import": "import_",
    "add-case": "add_case",
    "verify": "verify",
    "strengthen": "strengthen",
    "release": "release",
    "site": "site",
    "class": "classroom",
    "serve": "serve",
    "review": "review",
    "gradebook": "gradebook",
    "gradescope": "gradescope",
    "doctor": "doctor",
    "live": "live",
    "calibrate": "calibrate",
}
# A course may have an exercise that is older than the command of its name.
_LATER_COMMANDS = (
    *("cards", "debug", "gradebook", "import", "reset", "review", "site", "solution"),
    *("serve", "strengthen", "submit"),
)


class _Commands(click.Group):
    """A group that imports its commands on demand, and lets the word `run` be left out."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command = import_module(f"grader.cli.{_COMMANDS[cmd_name]}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args or Path("exercise.yaml").is_file():
            args = _with_command(args, [*_COMMANDS, "--help", "-h", "--version"])
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gradewell")
def cli() -> None:
    """Grade Python exercises. To grade your own work:

    \b
        grade EXERCISE [FILE] [--only TEXT] [--json] [--reveal]
    """


def main(args: list[str] | None = None) -> None:
    """Run the command line, and exit.

    The status is 0 if all passed, 1 if not, 2 for bad usage or a broken exercise, and 3 for a fault
    of the grader or the machine.
    """
    if args is None:
        args = sys.argv[1:]
        _secure_streams()
        # Imports make many objects and no garbage. Collecting among them took a tenth of a run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        if args and (args[0] == "run" or not (args[0] in _COMMANDS or args[0].startswith("-"))):
            from grader.sandbox.launchers.native.children import start_server_early

            start_server_early()
    try:
        code = cli.main(args, prog_name="grade", standalone_mode=False)
    except click.ClickException as error:
        if "--json" not in args:
            error.show()
            sys.exit(2)
        code = _print_error(UsageError(error.format_message()), args)
    except click.Abort:
        code = 130
    except GradeError as error:
        code = _print_error(error, args)
    except OSError as error:
        code = _print_error(GraderError(f"This machine failed: {error}"), args)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        code = _print_error(GraderError(f"grade itself failed: {error!r}"), args)
    sys.exit(code or 0)


def _print_error(error: GradeError, args: list[str]) -> int:
    """Print the error, as JSON if that was asked for, and return its exit code."""
    from grader.report.json import error_json
    from grader.text import printable

    if "--json" in args:
        named = (Path(arg).name for arg in args if Path(arg, "exercise.yaml").is_file())
        click.echo(error_json(error.status, str(error).splitlines(), next(named, None)))
    else:
        heading = {"exercise_error": "The exercise is broken, so nothing was graded.\n"}
        click.echo(f"Error: {heading.get(error.status, '')}{printable(str(error))}", err=True)
    return error.exit_code


def _with_command(args: list[str], commands: list[str]) -> list[str]:
    """Return the arguments, with `run` in front where it was left out."""
    if args and args[0] in commands:
        return ["run", *args] if _means_the_exercise(args) else args
    if args and not args[0].startswith("-"):
        _refuse_misspelt_command(args[0], commands)
    return ["run", *args]


def _means_the_exercise(args: list[str]) -> bool:
    """Return whether the first word, which names a command, is meant as an exercise's name."""
    if args[0] not in _LATER_COMMANDS:
        return False
    names = _exercise_names()
    return args[0] in names and not any(word in names for word in args[1:])


def _refuse_misspelt_command(word: str, commands: list[str]) -> None:
    """Raise a UsageError if the word is nearer to a command than to any exercise or file."""
    path = Path(word)
    if path.suffix or len(path.parts) != 1 or not get_close_matches(word.lower(), commands):
        return
    if path.is_file() or (path / "exercise.yaml").is_file():
        return
    names = _exercise_names()
    transposed = [name for name in commands if sorted(name) == sorted(word.lower())]
    closest = (transposed or get_close_matches(word.lower(), [*commands, *names], n=1))[0]
    if word not in names and closest in commands:
        raise UsageError(
            f"There is no command or exercise `{word}`. Did you mean `grade {closest}`?"
        )


def _exercise_names() -> list[str]:
    from grader.course import course_root

    root = course_root()
    return [path.parent.name for path in root.glob("exercises/*/exercise.yaml")] if root else []


class _ForgivingPipe(io.FileIO):
    """An output that drops what is written once its reader has gone, as in `grade | head -1`."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
                raise
            return len(data)


def _secure_streams() -> None:
    """Make the standard streams safe, so that a closed one can't change a score or an exit code."""
    # A closed stream's number would go to the next file or socket that is opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stdin is None:
        sys.stdin = open(0, closefd=False, encoding="utf-8")  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(2, "w", closefd=False, encoding="utf-8")  # noqa: SIM115
    if not os.isatty(1):
        encoding = sys.stdout.encoding if sys.stdout else "utf-8"
        raw = io.BufferedWriter(_ForgivingPipe(1, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(raw, encoding, "backslashreplace", line_buffering=True)
