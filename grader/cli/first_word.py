"""Telling whether a command line starts with a command, an exercise or a slip of the finger."""

from difflib import get_close_matches
from pathlib import Path

from grader.errors import UsageError

# A course may have an exercise that is older than the command of its name.
_LATER_COMMANDS = "cards", "debug", "gradebook", "import", "reset", "review", "site", "solution"


def with_command(args: list[str], commands: list[str]) -> list[str]:
    """The arguments, with `run` in front where it was left out."""
    if args and args[0] in commands:
        return ["run", *args] if _means_the_exercise(args) else args
    if args and not args[0].startswith("-"):
        _refuse_misspelt_command(args[0], commands)
    return ["run", *args]


def _means_the_exercise(args: list[str]) -> bool:
    if args[0] not in _LATER_COMMANDS:
        return False
    names = _exercise_names()
    return args[0] in names and not any(word in names for word in args[1:])


def _refuse_misspelt_command(word: str, commands: list[str]) -> None:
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
