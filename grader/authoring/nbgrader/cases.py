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
from grader.notebook.statements import is_code
from grader.pysource import bound_names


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
    cases: list[CellCase] = []
    unseen: list[ast.stmt] = []  # hidden statements so far. The student's notebook won't run them
    for cell in source:
        whole, public = code_of([cell.whole]), code_of([cell.solved])
        if cell.purpose == "test":
            try:
                cases += _cases(cell, _needed(unseen, whole), _needed(unseen, public), notes)
            except ExampleError as error:
                reason = str(error).partition(". Mend it")[0]
                notes.append(f"{cell.id} is left out, with its {cell.points:g} points: {reason}.")
        shown = set(map(ast.dump, public))
        defined = {name for each in public for name in bound_names(each)}
        unseen = [each for each in unseen if not bound_names(each) & defined]
        unseen += [each for each in whole if ast.dump(each) not in shown]
    return cases


def _cases(
    cell: SourceCell, for_whole: list[ast.stmt], for_public: list[ast.stmt], notes: list[str]
) -> list[CellCase]:
    """Return a cell's cases, given what it and its public part need of earlier hidden tests."""
    whole, public = code_of([cell.whole]), code_of([cell.solved])
    if not whole and any(map(is_code, text_of(cell.whole).split("\n"))):
        raise ExampleError("Python can't read it")
    match whole:
        case [] | [ast.Expr(ast.Constant(str()))] if cell.points:
            notes.append(f"{cell.id} tests nothing, so everyone passes it, as in nbgrader.")
        case [*_, ast.Expr(ast.Compare())]:
            notes.append(f"{cell.id} ends in a comparison that can't fail it. Add `assert`.")
    title = (ast.get_docstring(ast.Module(public, [])) or "").partition("\n")[0] or cell.id
    doctest = _doctest([*for_whole, *whole], cell.whole)
    if not for_whole and text_of(cell.whole) == text_of(cell.solved):
        return [CellCase(cell.id, title, cell.points, False, doctest)]
    cases = [CellCase(cell.id, f"{title} (all tests)", cell.points, True, doctest)]
    if _without_docstring(public) and not for_public:
        cases.insert(0, CellCase(cell.id, title, 0, False, _doctest(public, cell.solved)))
    return cases


def _needed(earlier: list[ast.stmt], code: list[ast.stmt]) -> list[ast.stmt]:
    """Return those earlier statements that define or fill what the code reads, in their order."""
    wanted, own = set[str](), set[str]()
    for statement in code:
        wanted |= read_names(statement) - own
        own |= bound_names(statement)
    defined = {name for statement in earlier for name in bound_names(statement)}
    needed: list[ast.stmt] = []
    while more := [e for e in earlier if e not in needed and _sets(e) & defined & {*wanted, "*"}]:
        needed += more
        wanted.update(*map(read_names, more))
    return [statement for statement in earlier if statement in needed]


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
