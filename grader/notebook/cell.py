"""One cell of a notebook as Python, with every line where it was."""

import ast
import re
from collections.abc import Iterator

from grader.errors import UsageError
from grader.notebook import magics
from grader.notebook.statements import (
    IPYTHON_LINE,
    as_long_as,
    is_code,
    margin_of,
    statements,
    without_declarations,
)
from grader.pysource import parse, this_python

_PROMPT = r"[ \t]*(?:>>>|(?:\[(?:ins|nav)\] )?In \[\d+\]:)"
_ANY_PROMPT = re.compile(rf"^(?:{_PROMPT} ?|[ \t]*\.{{3,}}:?(?: |$))", re.MULTILINE)
_HELP = re.compile(r"[^\n#]*[\w*\]]\?\??[ \t]*")
_AUTOMAGIC = re.compile(r"(\w+)(?: +[^ =,(].*)?")
_SHELL_CALL = re.compile(r"[ \t]*get_ipython\(\)\.(?:system|getoutput)\(")
_POSTPONES = re.compile(r"\s*from +__future__ +import\b.*\bannotations\b", re.DOTALL)
_SETS = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_REGISTER_MAGICS = {f"register_{kind}_magic" for kind in ("line", "cell", "line_cell")}
_MAX_KEYWORDS_AND_FIELDS = 5000
_MAX_NESTED_MAGICS = 5  # as in `%time %run x.py`


class Cell:
    """A code cell, with its translation in `python` and the student's notes on it in `notes`."""

    def __init__(self, name: str, text: str, words_above: set[str], room: int) -> None:
        """Translate a cell into at most `room` characters of Python.

        `words_above` are the words in the earlier cells.
        """
        self.name, self.text, self._words_above = name, text, words_above
        self.notes: list[str] = []
        self.unread_names: list[str] = []  # those that it seems to set, if it is skipped
        self.scripts_run: list[str] = []  # the arguments of each %run
        self.file_written: tuple[str, int] | None = None  # %%writefile's arguments, and its line
        python = self._as_python()
        if len(python) > room:
            raise UsageError("The notebook has too many % and ! lines. Remove some.")
        self.postpones_annotations = any(map(_POSTPONES.match, statements(python)))
        self._note_shell_calls(python)
        self.python = without_declarations(python)
        if (error := syntax_error(self.python)) and not self._skip_statement(error):
            self._give_up(error)

    def _as_python(self) -> str:
        code = self.text
        # To Python, `In [1]: x = 1` is an assignment with an annotation.
        is_python = not (syntax_error(code) or ("In [" in code and _is_pasted(code)))
        if not is_python:
            code = _without_margin(_without_prompts(code))
        if self._is_automagic(code.strip(), is_python):
            return self._translate_lines(code.replace(code.strip(), f"%{code.strip()}"))
        return code if is_python else self._translate_cell(code.split("\n"))

    def _is_automagic(self, code: str, is_python: bool) -> bool:
        """Whether a cell is one magic without its %. A variable of that name comes first."""
        found = _AUTOMAGIC.fullmatch(code)
        if not found or found[1] not in magics.KNOWN:
            return False
        return not (is_python and found[1] in self._words_above)

    def _translate_cell(self, lines: list[str]) -> str:
        """Translate a cell that is not plain Python. It may start with several %% lines."""
        header, ending = list[str](), ""
        for index, line in enumerate(map(str.strip, lines)):
            if line and (not line.startswith("%%") or _HELP.fullmatch(line)):
                break
            name, arguments = magics.split(line[2:])
            if line and name not in magics.RUN_THEIR_CODE:
                call = self._cell_magic(name, arguments, lines, index)
                return "\n".join([*header, call]) + ending
            if name == "capture" and arguments:
                header.append(f"{magics.SHELL}.begin_capture({arguments!r})")
                ending += f"\n{magics.SHELL}.end_capture()"
            else:
                header.append("")
        body = _without_margin("\n".join(lines[len(header) :]))
        return self._translate_lines("\n".join([*header, body])) + ending

    def _cell_magic(self, name: str, arguments: str, lines: list[str], index: int) -> str:
        self._note_if_skipped(f"%%{name}", name, arguments, index + 1)
        if name in magics.WRITE_A_FILE:
            self.file_written = arguments, index + 1
        body = "\n".join(lines[index + 1 :]).removesuffix("\n") + "\n"
        return magics.cell_as_python(name, arguments, body)

    def _translate_lines(self, code: str) -> str:
        translated = []
        for line, statement in _numbered(code):
            python = statement
            for _ in range(_MAX_NESTED_MAGICS):
                before, python = python, self._translate(python, line)
                if python == before:
                    break
            translated.append(as_long_as(statement, python))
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
            return (
                start + magics.call_as_python(escape, name, arguments) if name else f"{start}pass"
            )
        self._note_if_skipped(escape + command, name, arguments, line)
        if name == "run":
            self.scripts_run.append(arguments)
        return start + magics.line_as_python(name, arguments)

    def _note_shell_calls(self, python: str) -> None:
        for line, statement in _numbered(python):
            if _SHELL_CALL.match(statement):
                self._note_if_skipped(statement, "system", "", line)

    def _note_if_skipped(self, code: str, name: str, arguments: str, line: int) -> None:
        place = f"`{code.strip()[:200]}` at {self.name}, line {line}"
        if name == "reset" and arguments in ("-f", "-sf") and "def" in self._words_above:
            self.notes.append(f"{place} removes all that was defined above it.")
        is_the_students = name in self._words_above and _REGISTER_MAGICS & self._words_above
        if not is_the_students and (reason := magics.why_skipped(name, arguments)):
            self.notes.append(f"{place} was skipped: {reason}.")

    def _skip_statement(self, error: Exception) -> bool:
        """Skip one statement, such as a stray `return`, and return whether that was enough.

        Jupyter parses a cell as a whole, but compiles it a statement at a time.
        """
        if not isinstance(error, SyntaxError) or _is_slow_to_compile(self.python):
            return False
        try:
            body = parse(self.python).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        lines, line = self.python.split("\n"), error.lineno or 0
        for node in body:
            start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            if start <= line <= (end := node.end_lineno or start):
                lines[start - 1 : end] = [""] * (end - start + 1)
        if syntax_error("\n".join(lines)):
            return False
        self.python = "\n".join(lines)
        self.notes.append(self._cannot_read(error, "statement"))
        return True

    def _cannot_read(self, error: Exception, skipped: str) -> str:
        written = self.text.split("\n")
        line = min(getattr(error, "lineno", None) or 1, len(written))
        return (
            f"Python can't read {self.name}, line {line}, so that {skipped} was skipped. "
            f"{type(error).__name__}: {getattr(error, 'msg', error)} ({this_python()})"
            f"\n    {written[line - 1].strip()[:200]}"
        )

    def _give_up(self, error: Exception) -> None:
        """Skip this cell, which Python can't read, and note the names that it seems to set."""
        self.notes = [self._cannot_read(error, "cell")]
        self.python = ""
        self.unread_names = [first or second for first, second in _SETS.findall(self.text)]


def syntax_error(code: str, mode: str = "exec") -> Exception | None:
    """Return the error that compiling this code raises, or None.

    It doesn't use `ast.parse`, which on Python 3.10 crashes on a depth that `compile` refuses.
    """
    if _is_slow_to_compile(code):
        code = "\n".join(map(_stand_in_if_slow, statements(code)))
    try:
        compile(code, "<cell>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error
    return None


def _is_slow_to_compile(code: str) -> bool:
    """Whether compiling might take too long.

    The time is quadratic in the keywords of one call, and in the fields of one f-string.
    """
    return code.count("=") + code.count("{") > _MAX_KEYWORDS_AND_FIELDS


def _stand_in_if_slow(statement: str) -> str:
    """Replace a statement that is slow to compile. The child compiles it, under a time limit."""
    if not (is_code(statement) and _is_slow_to_compile(statement)):
        return statement
    stand_in = "if True:" if statement.rstrip().endswith(":") else "pass"
    return as_long_as(statement, margin_of(statement) + stand_in)


def _numbered(code: str) -> Iterator[tuple[int, str]]:
    line = 1
    for statement in statements(code):
        yield line, statement
        line += statement.count("\n") + 1


def _without_prompts(code: str) -> str:
    """Remove the prompts from code that was pasted from a terminal."""
    return _ANY_PROMPT.sub("", code) if _is_pasted(code) else code


def _is_pasted(code: str) -> bool:
    """Whether a statement starts with a prompt. One inside a docstring doesn't count."""
    return any(re.match(_PROMPT, statement) for statement in statements(code))


def _without_margin(code: str) -> str:
    lines = code.split("\n")
    margin = margin_of(next(filter(is_code, lines), ""))
    return "\n".join(line.removeprefix(margin) for line in lines)
