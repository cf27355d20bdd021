"""One cell of a notebook as Python, with every line where it was."""

import ast
import re
from dataclasses import dataclass, field

from grader.intake import magics
from grader.intake.statements import IPYTHON_LINE, is_code, margin_of, statements

_PROMPT = r"[ \t]*(?:>>>|In \[\d+\]:)"
_ANY_PROMPT = re.compile(rf"^(?:{_PROMPT}|[ \t]*\.{{3,}}:?)(?: |$)", re.MULTILINE)
_HELP = re.compile(r"[ \t]*%{0,2}[\w*.\[\]-]+\?\??[ \t]*")
_AUTOMAGIC = re.compile(r"(\w+)(?: +[^ =,(].*)?")
_SHELL_CALL = re.compile(r"get_ipython\(\)\.(?:system|getoutput)\(")
_DEFINITION = re.compile(r"[ \t]*(?:async +def|def|class)\b")
_ONLY_AT_THE_TOP = re.compile(
    r"[ \t]*(?:global [\w, \t]+|from +__future__ +import\b(?:[\w,()\s]|\\\n)+)"
)
_MAX_NESTED_MAGICS = 5  # as in `%time %run x.py`


@dataclass
class Cell:
    """Give it the text, and it works out the rest."""

    name: str
    text: str
    own_names: set[str]  # what the cells above may have defined, which then is no IPython magic

    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    postpones_annotations: bool = False
    scripts_run: list[str] = field(default_factory=list)  # the arguments of each %run
    file_written: tuple[str, int] | None = None  # %%writefile's arguments, and its line

    def __post_init__(self) -> None:
        self.lines = self._as_python().split("\n")
        if error := syntax_error("\n".join(self.lines)):
            self._give_up(error)

    def _as_python(self) -> str:
        code = self.text
        is_python = not syntax_error(code)
        if not is_python:
            code = _without_margin(_without_prompts(code))
        if self._is_automagic(code.strip(), is_python):
            code = code.replace(code.strip(), f"%{code.strip()}")
            is_python = False
        if not is_python:
            code = self._translate_cell(code.split("\n"))
        return self._without_declarations(code)

    def _is_automagic(self, code: str, is_python: bool) -> bool:
        """A magic that is alone in its cell needs no %, unless a variable has its name."""
        found = _AUTOMAGIC.fullmatch(code)
        if not found or found[1] not in magics.KNOWN:
            return False
        return not (is_python and found[1] in self.own_names)

    def _translate_cell(self, lines: list[str]) -> str:
        ending = ""
        for index, line in enumerate(lines):
            if not line.strip():
                continue
            if not line.lstrip().startswith("%%") or _HELP.fullmatch(line):
                break
            name, arguments = magics.split(line.lstrip()[2:])
            if name not in magics.RUN_THEIR_CODE:
                lines[index:] = [self._cell_magic(name, arguments, lines, index)]
                break
            lines[index] = ""
            if name == "capture" and arguments:
                lines[index] = f"{magics.SHELL}.begin_capture({arguments!r})"
                ending += f"\n{magics.SHELL}.end_capture()"
        else:
            index = 0
        body = _without_margin("\n".join(lines[index:]))
        return self._translate_lines("\n".join([*lines[:index], body])) + ending

    def _cell_magic(self, name: str, arguments: str, lines: list[str], index: int) -> str:
        self._note_if_skipped(f"%%{name}", name, arguments, index + 1)
        if name in magics.WRITE_A_FILE:
            self.file_written = arguments, index + 1
        body = "\n".join(lines[index + 1 :]).removesuffix("\n") + "\n"
        return magics.cell_as_python(name, arguments, body)

    def _translate_lines(self, code: str) -> str:
        translated, line = [], 1
        for statement in statements(code):
            python = statement
            for _ in range(_MAX_NESTED_MAGICS):
                python = self._translate(python, line)
            translated.append(_as_long_as(statement, python))
            line += statement.count("\n") + 1
        return "\n".join(translated)

    def _translate(self, statement: str, line: int) -> str:
        if _HELP.fullmatch(statement):
            return f"{margin_of(statement)}pass"
        found = IPYTHON_LINE.fullmatch(statement)
        if not found:
            return statement
        start = found["margin"] + (found["target"] or "")
        escape, command = found["escape"], found["rest"].replace("\\\n", " ")
        name, arguments = ("system", command) if escape == "!" else magics.split(command)
        if escape == "?":
            return f"{start}pass"
        if escape not in "%!":
            return start + magics.call_as_python(escape, name, arguments) if name else statement
        self._note_if_skipped(escape + command, name, arguments, line)
        if name == "run":
            self.scripts_run.append(arguments)
        return start + magics.line_as_python(name, arguments)

    def _without_declarations(self, code: str) -> str:
        """Any cell may say `global x` or import from __future__. A file may only at its top."""
        kept, line = [], 1
        definition_margin = None  # of the outermost function or class that this line is in
        for statement in statements(code):
            margin = margin_of(statement)
            if is_code(statement) and len(margin) <= len(definition_margin or ""):
                definition_margin = None
            if definition_margin is None and _DEFINITION.match(statement):
                definition_margin = margin
            if _SHELL_CALL.match(statement, len(margin)):
                self._note_if_skipped(statement, "system", "", line)
            if definition_margin is None and (found := _ONLY_AT_THE_TOP.match(statement)):
                self.postpones_annotations |= {"__future__", "annotations"} <= words(found[0])
                statement = _as_long_as(statement, f"{margin}pass{statement[found.end() :]}")
            kept.append(statement)
            line += statement.count("\n") + 1
        return "\n".join(kept)

    def _note_if_skipped(self, code: str, name: str, arguments: str, line: int) -> None:
        place = f"`{code.strip()[:200]}` at {self.name}, line {line}"
        if name == "reset" and arguments in ("-f", "-sf") and "def" in self.own_names:
            self.notes.append(f"{place} removes all that was defined above it.")
        is_the_students = name not in magics.KNOWN and name in self.own_names
        if not is_the_students and (reason := magics.why_skipped(name, arguments)):
            self.notes.append(f"{place} was skipped: {reason}.")

    def _give_up(self, error: Exception) -> None:
        written = self.text.split("\n")
        line = min(getattr(error, "lineno", None) or 1, len(written))
        self.notes = [
            f"Python can't read {self.name}, line {line}, so that cell was skipped. "
            f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            f"\n    {written[line - 1].strip()[:200]}"
        ]
        self.lines = []


def syntax_error(code: str, mode: str = "exec") -> Exception | None:
    """Never by `ast.parse`: on Python 3.10 it crashes on a depth that `compile` refuses."""
    try:
        compile(code, "<cell>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error
    return None


def words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _without_prompts(code: str) -> str:
    """As pasted from a terminal. A prompt inside a docstring is no sign of that."""
    is_pasted = any(re.match(_PROMPT, statement) for statement in statements(code))
    return _ANY_PROMPT.sub("", code) if is_pasted else code


def _without_margin(code: str) -> str:
    lines = code.split("\n")
    margin = margin_of(next(filter(is_code, lines), ""))
    return "\n".join(line.removeprefix(margin) for line in lines)


def _as_long_as(original: str, replacement: str) -> str:
    return replacement + "\n" * (original.count("\n") - replacement.count("\n"))
