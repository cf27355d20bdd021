"""What a known mistake says of itself."""

import ast
from pathlib import Path

from grader.exercise.layout import course_files, is_notebook
from grader.exercise.parameters import parse


def hint_of(mistake: Path) -> str:
    """Return a known mistake's hint, which is its docstring.

    In a folder or a notebook, that is the docstring of the first file or cell that has one.
    """
    files = [path for path in course_files(mistake) if path.suffix in (".py", ".ipynb")]
    sources = [source for path in files or [mistake] for source in _sources(path)]
    docstrings = (ast.get_docstring(ast.Module(parse(source), [])) for source in sources)
    return " ".join(next(filter(None, docstrings), "").split())


def _sources(path: Path) -> list[Path | bytes]:
    if not is_notebook(path.name):
        return [path]
    from grader.notebook.document import read_cells

    cells = read_cells(path.name, path.read_bytes())
    return [cell.text.encode(errors="replace") for cell in cells if cell.kind == "code"]
