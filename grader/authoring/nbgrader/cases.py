"""A notebook's test cells as doctest cases.

A cell is all or nothing. So one with hidden tests becomes two cases: its public part, which is
worth nothing, and the whole cell, which is hidden.
"""

import ast
from dataclasses import dataclass

from grader.authoring.importing.cells import JsonCell, code_of, read_names, text_of
from grader.authoring.nbgrader.source import SourceCell
from grader.checks.doctests.adding import doctest_case_text
from grader.checks.doctests.entry import ExampleError, read_examples
from grader.checks.doctests.holding_back.judgements import asserts
from grader.checks.doctests.holding_back.pieces import ExamplePiece
from grader.notebook.statements import is_code
from grader.pysource import bound_names, walk_scope


@dataclass(frozen=True)
class CellCase:
    """A test cell, or its public part."""

    cell: str
    name: str
    points: float
    hidden: bool
    doctest: str

    @property
    def text(self) -> str:
        """Return it as an item of cases.yaml."""
        fields = {"name": self.name, "question": self.cell, "test_cell": self.cell}
        return doctest_case_text({**fields, "points": self.points}, self.doctest)


def cases_of(source: list[SourceCell], notes: list[str]) -> list[CellCase]:
    """Return the cases of all the test cells, and note the cells that are left out."""
    cases, earlier = list[CellCase](), _EarlierCells()
    for cell in source:
        if cell.purpose == "test":
            try:
                cases += _cases(cell, earlier, notes)
            except ExampleError as error:
                reason = str(error).partition(". Mend it")[0]
                notes.append(f"{cell.id} is left out, with its {cell.points:g} points: {reason}.")
        earlier.add(cell)
    return cases


class _EarlierCells:
    """What the hidden tests so far have set up. A student's notebook doesn't run them."""

    def __init__(self) -> None:
        self._hidden: list[ast.stmt] = []
        self._public_names: set[str] = set()
        self._students_names: set[str] = set()  # a test may replace one, but only for a while

    def add(self, cell: SourceCell) -> None:
        public = code_of([cell.solved])
        shown, names = set(map(ast.dump, public)), set().union(*map(bound_names, public))
        self._public_names |= names
        self._students_names |= names if cell.purpose in ("solution", "answer") else set()
        self._hidden = [each for each in self._hidden if not _sets(each) <= names]
        for each in code_of([cell.whole]):
            is_judging = any(map(asserts, walk_scope(each)))  # then it is only its own cell's
            if not (ast.dump(each) in shown or is_judging or _sets(each) & self._students_names):
                self._hidden.append(each)

    def needed_by(self, code: list[ast.stmt]) -> list[ast.stmt]:
        """Return the hidden statements that define or fill what the code reads, in their order."""
        wanted, needed = _reads(code), list[ast.stmt]()
        for statement in reversed(self._hidden):
            if _sets(statement) & {*wanted, "*"}:
                needed.insert(0, statement)
                wanted = wanted - bound_names(statement) | _reads([statement])
        return needed

    def are_enough_for(self, code: list[ast.stmt]) -> bool:
        """Whether the code can run without any hidden statement."""
        only_hidden = set().union(*map(bound_names, self._hidden)) - self._public_names
        return not _reads(code) & only_hidden


def _cases(cell: SourceCell, earlier: _EarlierCells, notes: list[str]) -> list[CellCase]:
    whole, public = code_of([cell.whole]), code_of([cell.solved])
    if not whole and any(map(is_code, text_of(cell.whole).split("\n"))):
        raise ExampleError("Python can't read it")
    match whole:
        case [] | [ast.Expr(ast.Constant(str()))] if cell.points:
            notes.append(f"{cell.id} tests nothing, so everyone passes it, as in nbgrader.")
        case [*_, ast.Expr(ast.Compare())]:
            notes.append(f"{cell.id} ends in a comparison that can't fail it. Add `assert`.")
    title = (ast.get_docstring(ast.Module(public, [])) or "").partition("\n")[0] or cell.id
    is_showable = earlier.are_enough_for(public)
    if is_showable and text_of(cell.whole) == text_of(cell.solved):
        return [CellCase(cell.id, title, cell.points, False, _doctest(whole, cell.whole))]
    tests = [*earlier.needed_by(whole), *_without_docstring(whole)]
    hidden = CellCase(
        cell.id, f"{title} (all tests)", cell.points, True, _doctest(tests, cell.whole)
    )
    if is_showable and _without_docstring(public):
        return [CellCase(cell.id, title, 0, False, _doctest(public, cell.solved)), hidden]
    return [hidden]


def _reads(code: list[ast.stmt]) -> set[str]:
    """Return the names that the code takes from outside."""
    taken, own = set[str](), set[str]()
    for statement in code:
        taken |= set(ExamplePiece(statement).reads) - own
        own |= bound_names(statement)
    return taken


def _sets(statement: ast.stmt) -> set[str]:
    """Return the names that a statement binds, or whose values it is there to change."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return read_names(owner)
        case ast.Assign([ast.Subscript(owner) | ast.Attribute(owner)]):
            return read_names(owner)
    return bound_names(statement)


def _without_docstring(code: list[ast.stmt]) -> list[ast.stmt]:
    return code[1:] if ast.get_docstring(ast.Module(code, [])) else code


def _doctest(code: list[ast.stmt], cell: JsonCell) -> str:
    """Write each statement as an example. Raises an ExampleError if one can't be run as such."""
    sources = [ast.unparse(each) for each in _without_docstring(code)] or ["pass"]
    if text_of(cell).rstrip().endswith(";"):  # which keeps the value from being a score
        sources[-1] += ";"
    doctest = "".join(">>> " + source.replace("\n", "\n... ") + "\n" for source in sources)
    read_examples(doctest, "a test cell")
    return doctest
