"""What a known mistake says of itself."""

import ast
from pathlib import Path

from grader.course.layout import course_files
from grader.course.parameters import parse


def hint_of(mistake: Path) -> str:
    """Its docstring. For a folder, that of the first of its files that has one."""
    files = [path for path in course_files(mistake) if path.suffix == ".py"] or [mistake]
    docstrings = (ast.get_docstring(ast.Module(parse(path), [])) for path in files)
    return " ".join(next(filter(None, docstrings), "").split())
