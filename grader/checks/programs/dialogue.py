"""One run of a program: what passed through its terminal, and how that is shown."""

from collections.abc import Iterator
from itertools import takewhile

from grader.checks.programs.screen import as_shown
from grader.sandbox import protocol
from grader.sandbox.faults import Fault
from grader.sandbox.operations.programs import MAX_OUTPUT, Command, Ending, RunProgram
from grader.sandbox.session import Session
from grader.text import count, printable
from grader.values.show import Marked
from grader.values.wire import Garbled

_SOURCES = "prompt", "typed", "output", "errors", "traceback"
_MOST_QUESTIONS = 100  # after the input has ended. A `for` loop may ask a few times, and carry on
_BEFORE, _AFTER = 12, 3  # lines that are kept around the marked one
_FIRST, _LAST = 10, 8  # and where none is marked
_WIDTH = 300
_MISSING = "(nothing more was printed)"


class StillAsking(Fault):
    """The program was stopped while it asked for input, of which there was no more."""


class Dialogue:
    """The `Transcript` of one run of a command.

    Where its input has ended, the program meets the end of a file. If it is `held`, it is stopped
    there instead, as if it were left waiting.
    """

    def __init__(
        self, command: Command, held: bool = False, counted: tuple[str, ...] = ("output",)
    ) -> None:
        self.command, self._held = command, held
        self.counted = counted  # the sources that make up its output
        self.asked_past_end = 0  # how often it has asked for more input than it was given
        self._parts: list[tuple[str, bytearray]] = []
        self._typed_bytes = self._printed_bytes = 0

    def run(self, session: Session) -> Ending:
        """Run the command in the session's child. What is said is kept even if a Fault ends it."""
        return session.perform(RunProgram(self.command), transcript=self)

    def add(self, message: protocol.Talk) -> None:
        if isinstance(message, protocol.Said):
            for source, text in message.parts:
                self._add_part(source, text)
            return
        self.asked_past_end += 1
        if self._held:
            raise StillAsking("failed", "Your program is waiting for input.")
        self._parts.append(("end of input", bytearray()))
        if self.asked_past_end >= _MOST_QUESTIONS:
            raise StillAsking("failed", "Your program keeps asking, although its input has ended.")

    @property
    def heading(self) -> str:
        return self.command.piped_line

    @property
    def output(self) -> str:
        return self.text("output")

    @property
    def output_until_the_input_ended(self) -> str:
        before = takewhile(lambda part: part[0] != "end of input", self)
        return "".join(text for source, text in before if source in self.counted)

    def own_lines(self, *sources: str) -> tuple[str, list[int]]:
        """Return `text` without the line feeds that only end a prompt's line, and their numbers.

        Ctrl-D leaves the cursor after the prompt, so a `print()` there shows no empty line.
        """
        text, left_out, is_after_prompt = "", list[int](), False
        for source, part in self:
            if source in ("prompt", "typed") and part:
                is_after_prompt = source == "prompt" and not part.endswith("\n")
            if source in sources and part:
                if is_after_prompt and part[0] == "\n" and text[-1:] in ("", "\n"):
                    left_out.append(text.count("\n") + len(left_out))
                    part = part[1:]
                text, is_after_prompt = text + part, False
        return text, left_out

    def data(self, *sources: str) -> bytes:
        """Return all that came from these sources, such as `output` and `errors`, in order."""
        return b"".join(data for source, data in self._parts if source in sources)

    def text(self, *sources: str) -> str:
        """Return `data` as text."""
        return self.data(*sources).decode(errors="replace")

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Yield each source and its text, in order."""
        return ((source, data.decode(errors="replace")) for source, data in self._parts)

    def draw(self, differs_at: int | None, was_cut_off: bool) -> Marked:
        """Return the run as it would look in a terminal.

        `differs_at` counts the lines of the output, from 0. How far a run got that
        `was_cut_off` depends on the machine, so only its start is kept.
        """
        lines, places = _screen(self)
        if differs_at is None:
            kept = [*lines[:_FIRST], "…"] if was_cut_off and len(lines) > _FIRST else lines
            return Marked(_text(_folded(kept, _FIRST, _LAST)))
        at = places.get(differs_at, len(lines))
        marked = lines[at] if at < len(lines) else _MISSING
        after = lines[at + 1 :]
        if len(after) > _AFTER:
            after = [*after[:_AFTER], "…"]
        return Marked(
            before=_text(_folded(lines[:at], 1, _BEFORE)) + "\n",
            marked=_text([marked if marked.strip() else "(an empty line)"]),
            after=_text(["", *after]),
        )

    def _add_part(self, source: str, text: str) -> None:
        if source == "typed":
            self._typed_bytes += len(text)
        else:
            self._printed_bytes += len(text)
        if source not in _SOURCES or self._typed_bytes > len(self.command.stdin):
            raise Garbled
        if not (self._parts and self._parts[-1][0] == source):
            self._parts.append((source, bytearray()))
        self._parts[-1][1].extend(text.encode("latin-1", "replace"))
        if self._printed_bytes > MAX_OUTPUT:
            most = MAX_OUTPUT >> 20
            raise Fault("failed", f"Your program printed over {most} MB. Does every loop end?")


def _screen(dialogue: Dialogue) -> tuple[list[str], dict[int, int]]:
    """Return the terminal's lines, and for each line of the output where it ends there."""
    lines, places, printed = [f"$ {dialogue.command.line}", ""], {}, 0
    for source, text in dialogue:
        if source == "traceback":
            text = "\n" * bool(lines[-1]) + text.rstrip().rpartition("\n")[2] + "\n"
        elif source == "end of input":
            text = "^D\n"
        elif source == "typed":
            text = text.removesuffix("\n") + "\n"
        *whole, rest = text.split("\n")
        for part in whole:
            lines[-1] += part.removesuffix("\r")
            if source in dialogue.counted:
                places[printed] = len(lines) - 1
                printed += 1
            lines.append("")
        lines[-1] += rest
        if source in dialogue.counted and rest:
            places[printed] = len(lines) - 1
    return lines if lines[-1] else lines[:-1], places


def _folded(lines: list[str], first: int, last: int) -> list[str]:
    left_out = len(lines) - first - last
    if left_out < 2:
        return lines
    return [*lines[:first], f"… {count(left_out, 'more line')}", *lines[-last:]]


def _text(lines: list[str]) -> str:
    return "\n".join(printable(as_shown(line).rstrip(), _WIDTH) for line in lines)
