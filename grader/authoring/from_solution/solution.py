"""The author's solution, and the files that are cut from it. It is read here, and never run."""

import ast
import re
from collections.abc import Collection, Iterator
from importlib.util import decode_source
from pathlib import Path

from grader import pysource
from grader.authoring.inputs.clues import used_by
from grader.errors import UsageError
from grader.exercise import layout
from grader.exercise.parameters import parse
from grader.pysource import bound_names

_MOST_BYTES = 1 << 20
_MARK = re.compile(r"\s*#+\s*(BEGIN|END) (SOLUTION|HIDDEN TESTS)\b", re.I)
_ENCODING_LINE = re.compile(r"\A((?:#.*\n)?)#.*coding[:=].*")
_BLANK = "raise NotImplementedError  # Your code here"


class SolutionFile:
    """A Python file that solves the exercise."""

    def __init__(self, path: Path) -> None:
        self.name, text = path.name, _read(path)
        try:
            self.tree = pysource.parse(text)
        except (SyntaxError, ValueError, RecursionError) as error:
            where = f", line {error.lineno}" if isinstance(error, SyntaxError) else ""
            raise UsageError(
                f"{path}{where} is not valid Python: {getattr(error, 'msg', error)}."
            ) from None
        self._lines = text.split("\n")
        self._regions = list(self._marked_regions())
        body = self.tree.body
        self.functions = {each.name: each for each in body if isinstance(each, ast.FunctionDef)}
        beside = path.with_name(layout.PROVIDED)
        has_provided = "provided" in pysource.imported_packages(ast.walk(self.tree))
        self._own_provided = _read(beside) if has_provided and beside.is_file() else ""
        self._moved: list[ast.stmt] = []
        self.provide([c.name for c in body if isinstance(c, ast.ClassDef) and self._is_given(c)])

    @property
    def reads_input(self) -> bool:
        words = {getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(self.tree)}
        return bool(words & {"input", "stdin"})

    @property
    def definitions(self) -> list[ast.stmt]:
        """Return the top-level statements of the solution, and of any provided.py beside it."""
        return [*parse(self._own_provided.encode()), *self.tree.body]

    def is_for_students(self, function: str) -> bool:
        """Return whether a function is theirs to write: with marks, only if it has some."""
        node = self.functions[function]
        return node not in self._moved and (not self._regions or self._is_marked(node))

    def is_helper(self, function: str) -> bool:
        """Return whether a function only serves others, so that students need not write it."""
        node = self.functions[function]
        if self._regions and not self._is_all_marked(node):
            return False
        others = [each for name, each in self.functions.items() if name not in (function, "main")]
        is_used = any(node in used_by(self.tree.body, {each.name}) for each in others)
        return is_used or function.startswith(("_", "test")) or function == "main"

    def provide(self, names: Collection[str]) -> None:
        """Move these names into provided.py, with all that they need."""
        needed = {*self._moved, *used_by(self.tree.body, set(names))}
        self._moved = [each for each in self.tree.body if each in needed]

    def refuse_leaks(self, graded: Collection[str]) -> None:
        """Raise a UsageError if provided.py would hold an answer.

        If nothing is left to be `graded`, any function there may be the one that was meant.
        """
        for statement in self._moved:
            name = ", ".join(sorted(bound_names(statement)))
            is_meant = name in graded or (not graded and name in self.functions)
            if is_meant or (self._is_marked(statement) and not _is_import(statement)):
                raise UsageError(
                    f"Students would be given the code of `{name}` in {layout.PROVIDED}, since a "
                    "class or an example's argument uses it. Remove that use. If students are not "
                    "meant to have a class, start its name with `_`."
                )

    def provided(self) -> str:
        if not self._moved:
            return self._own_provided
        moved = [each for each in self.tree.body if each in self._moved or _is_future(each)]
        moved = [each for each in moved if getattr(each, "module", None) != "provided"]
        return _joined([self._own_provided, *map(self._text, moved)])

    def reference(self) -> str:
        return self._without_moved(dict(enumerate(self._lines, 1)))

    def stub(self, graded: Collection[str]) -> str:
        """Return the file that students start from. With no `graded` function, it is a program."""
        return self._marked_stub(graded) if self._regions else self._plain_stub(graded)

    def _plain_stub(self, graded: Collection[str]) -> str:
        body = self.tree.body
        heads = [self._outline(self.functions[name]) for name in self.functions if name in graded]
        docstring = [self._text(body[0])] if ast.get_docstring(self.tree) else []
        named = set(re.findall(r"\w+", "".join(heads + docstring))) - self.functions.keys()
        kinds = ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign
        wanted = {n for each in body if isinstance(each, kinds) for n in bound_names(each)} & named
        parameters = {n.arg for n in ast.walk(self.tree) if isinstance(n, ast.arg)}
        kept = [
            each
            for each in body
            if _is_future(each)
            or getattr(each, "module", None) == "provided"
            or (graded and each not in self._moved and self._is_named(each, wanted - parameters))
        ]
        top = "\n".join([*map(self._text, kept), self._import_of_moved()])
        return _joined([*docstring, top, *(heads or [_BLANK])])

    def _is_named(self, statement: ast.stmt, names: set[str]) -> bool:
        """Return whether it is an import or a constant that gives one of these names."""
        is_constant = not any(isinstance(n, ast.Call | ast.Lambda) for n in ast.walk(statement))
        is_simple = isinstance(statement, ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign)
        return is_simple and is_constant and bool(bound_names(statement) & names)

    def _marked_stub(self, graded: Collection[str]) -> str:
        lines = dict(enumerate(self._lines, 1))
        functions = [self.functions[name] for name in self.functions if name in graded]
        for first, last, is_solution in self._regions:
            margin = re.match(r"\s*", lines[first])[0]  # type: ignore[index]
            inside = [each for each in self.tree.body if first < each.lineno < last]
            heads = [self._outline(each) for each in functions if each in inside]
            blank = "# Your code here" if inside and graded else _BLANK
            if not margin and not inside:  # the marks are at the left edge, around indented code
                code = (lines[n] for n in range(first, last) if lines[n].strip()[:1] not in "#")
                margin = re.match(r"\s*", next(code, ""))[0]  # type: ignore[index]
            for number in range(first, last + 1):
                del lines[number]
            if is_solution:
                lines[first] = "\n\n\n".join(heads) or margin + blank
        for function in functions:
            if not self._is_marked(function):
                _replace(lines, function, self._outline(function))
        stub = self._without_moved(lines)
        if stub.strip() and not parse(stub.encode()) and graded:
            raise UsageError(
                f"Without its marked parts, {self.name} is not valid Python. Put each pair of "
                "marks around whole statements."
            )
        return stub

    def _without_moved(self, lines: dict[int, str]) -> str:
        definitions = [each for each in self._moved if not _is_import(each)]
        for number, statement in enumerate(definitions):
            _replace(lines, statement, None if number else self._import_of_moved())
        text = "\n".join(lines[number] for number in sorted(lines))
        return text.strip("\n") + "\n"

    def _import_of_moved(self) -> str:
        names = {n for each in self._moved if not _is_import(each) for n in bound_names(each)}
        return f"from provided import {', '.join(sorted(names))}" if names else ""

    def _outline(self, function: ast.FunctionDef) -> str:
        """Return a function's signature and docstring, with a blank for its body."""
        returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
        parameters = ast.unparse(function.args)
        first = function.body[0]
        margin = self._lines[first.lineno - 1][: first.col_offset]
        margin = "    " if margin.strip() else margin
        docstring = ast.get_docstring(function) and ast.get_source_segment(
            "\n".join(self._lines), first
        )
        body = "".join(f"\n{margin}{line}" for line in (docstring, _BLANK) if line)
        return f"def {function.name}({parameters}){returns}:{body}"

    def _text(self, statement: ast.stmt) -> str:
        return "\n".join(self._lines[number - 1] for number in _span(statement))

    def _is_given(self, node: ast.ClassDef) -> bool:
        """Return whether students get a class: with no marks, any that is public, but no tests."""
        methods = [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
        is_a_suite = any("TestCase" in ast.unparse(base) for base in node.bases)
        if is_a_suite or (node.name.startswith("Test") and any(m[:4] == "test" for m in methods)):
            return False
        if self._regions:
            return not self._is_marked(node)
        return not node.name.startswith("_")

    def _is_marked(self, node: ast.stmt) -> bool:
        span = _span(node)
        return any(first < span.stop and span.start < last for first, last, _ in self._regions)

    def _is_all_marked(self, node: ast.stmt) -> bool:
        return any(first < node.lineno < last for first, last, _ in self._regions)

    def _marked_regions(self) -> Iterator[tuple[int, int, bool]]:
        """Yield the first and last line of each region, and whether it is a solution's."""
        begun = 0
        for number, line in enumerate(self._lines, 1):
            if not (mark := _MARK.match(line)):
                if re.search(r"#\s*(BEGIN |END )?SOLUTION\b", line):
                    raise UsageError(
                        f"{self.name}, line {number}: write `### BEGIN SOLUTION` and "
                        "`### END SOLUTION`, each on a line of its own."
                    )
            elif (mark[1].upper() == "END") != bool(begun):
                problem = "the region before it has no end" if begun else "it has no beginning"
                raise UsageError(f"{self.name}, line {number}: `{line.strip()}`, but {problem}.")
            elif begun:
                yield begun, number, mark[2].upper() == "SOLUTION"
                begun = 0
            else:
                begun = number
        if begun:
            raise UsageError(f"{self.name}, line {begun}: this region has no `### END SOLUTION`.")


def _read(path: Path) -> str:
    if layout.is_notebook(path.name):
        raise UsageError("--from takes a .py file. For a notebook, see `grade import`.")
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UsageError(f"{path} is over 1 MB, which is the most that an answer may be.")
        return _ENCODING_LINE.sub(r"\1", decode_source(path.read_bytes()))
    except OSError as error:
        raise UsageError(f"{path} can't be read: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _span(statement: ast.stmt) -> range:
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)


def _replace(lines: dict[int, str], statement: ast.stmt, text: str | None) -> None:
    """Put a text in a statement's place. With none, the blank lines after it go too."""
    span = _span(statement)
    for number in span:
        lines.pop(number, None)
    if text is not None:
        lines[span.start] = text
    number = span.stop
    while text is None and lines.get(number) == "":
        del lines[number]
        number += 1


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def _joined(parts: list[str]) -> str:
    return "\n\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"
