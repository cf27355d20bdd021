"""The command line. Each command has a module, imported only when the command runs."""

import atexit
import gc
import sys
from importlib import import_module
from pathlib import Path

import click

from grader.cli.first_word import with_command
from grader.cli.streams import secure_streams
from grader.errors import GradeError, GraderError, UsageError

_COMMANDS = {
    "run": "run",
    "list": "listing",
    "hint": "hint",
    "watch": "watch",
    "cards": "cards",
    "debug": "debug",
    "reset": "reset",
    "solution": "solution",
    "init": "init",
    "new": "new",
    "import": "import_",
    "add-case": "add_case",
    "verify": "verify",
    "release": "release",
    "site": "site",
    "class": "classroom",
    "review": "review",
    "gradebook": "gradebook",
    "gradescope": "gradescope",
    "doctor": "doctor",
    "live": "live",
    "calibrate": "calibrate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command = import_module(f"grader.cli.{_COMMANDS[cmd_name]}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args or Path("exercise.yaml").is_file():
            args = with_command(args, [*_COMMANDS, "--help", "-h", "--version"])
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gradewell")
def cli() -> None:
    """Grade Python exercises. To grade your own work:

    \b
        grade EXERCISE [FILE] [--only TEXT] [--json] [--reveal]
    """


def main(args: list[str] | None = None) -> None:
    """Exits 0 if all passed, 1 if not, 2 for bad usage or a broken exercise, 3 for our fault."""
    if args is None:
        args = sys.argv[1:]
        secure_streams()
        # Imports make many objects and no garbage. Collecting among them took a tenth of a run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        code = cli.main(args, prog_name="grade", standalone_mode=False)
    except click.ClickException as error:
        if "--json" not in args:
            error.show()
            sys.exit(2)
        code = _explain(UsageError(error.format_message()), args)
    except click.Abort:
        code = 130
    except GradeError as error:
        code = _explain(error, args)
    except OSError as error:
        code = _explain(GraderError(f"This machine failed: {error}"), args)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        code = _explain(GraderError(f"grade itself failed: {error!r}"), args)
    sys.exit(code or 0)


def _explain(error: GradeError, args: list[str]) -> int:
    from grader.report.json import error_json
    from grader.text import printable

    if "--json" in args:
        named = (Path(arg).name for arg in args if Path(arg, "exercise.yaml").is_file())
        click.echo(error_json(error.status, str(error).splitlines(), next(named, None)))
    else:
        heading = {"exercise_error": "The exercise is broken, so nothing was graded.\n"}
        click.echo(f"Error: {heading.get(error.status, '')}{printable(str(error))}", err=True)
    return error.exit_code
