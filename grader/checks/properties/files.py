"""What a check knows as `files`: the text of each declared file that was handed in."""

from grader.checks.context import CheckContext
from grader.submission.files import composed
from grader.text import decode_utf8


class NotHandedIn(KeyError):
    """A check asked for a file that the exercise declares, and that the student left out."""

    @property
    def message(self) -> str:
        return f"{self.args[0]} was not handed in."


class DeclaredFiles(dict[str, str]):
    """The texts by their paths, each with plain line ends and each accent in one form."""

    def __init__(self, context: CheckContext) -> None:
        self._exercise = context.exercise
        for name, content in context.submission.files.items():
            if context.exercise.declares(name):
                text = composed(decode_utf8(content, "replace"))
                self[name] = "\n".join(text.splitlines()) + "\n"

    def __missing__(self, name: str) -> str:
        is_declared = isinstance(name, str) and self._exercise.declares(name)
        raise NotHandedIn(name) if is_declared else KeyError(name)
