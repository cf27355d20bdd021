"""Lines of the student's files, as they know them. The code comes from our copy, not the child."""

from grader.checks.context import CheckContext
from grader.checks.outcome import Frame
from grader.sandbox.protocol import Place
from grader.text import decode_utf8, printable

_FRAMES = 4


def own_frames(context: CheckContext, traceback: list[Place]) -> list[Frame]:
    """The last few that are the student's. A line that recurs stands where it was last."""
    frames, sources = [], context.student_code.sources
    for file, line, function in reversed(dict.fromkeys(reversed(traceback))):
        if file in sources:
            inside = "" if function == "<module>" else f", in {printable(function, 60)}"
            frames.append(Frame(place(context, file, line) + inside, code_at(context, file, line)))
    return frames[-_FRAMES:]


def place(context: CheckContext, file: str, line: int) -> str:
    if file == context.student_code.filename:
        return context.submission.place(line)
    return f"{printable(file)}, line {line}"


def code_at(context: CheckContext, file: str, line: int) -> str:
    lines = context.student_code.files[file].splitlines()
    text = decode_utf8(lines[line - 1], "replace") if 0 < line <= len(lines) else ""
    return printable(text.strip(), 200)
