"""A notebook as a Python file to read and edit, where there is no Jupyter."""

from grader.notebook.answers import marked_parts
from grader.notebook.cell import syntax_error
from grader.notebook.document import SavedCell


def as_plain_file(cells: list[SavedCell]) -> str:
    """Join a notebook's cells into a Python file, with its Markdown as comments."""
    blocks = [
        cell.text.rstrip() if cell.kind == "code" else _commented(cell.text)
        for cell in cells
        if cell.text.strip()
    ]
    return "\n\n".join(blocks) + "\n"


def works_as_plain_file(cells: list[SavedCell]) -> bool:
    """Whether a notebook has neither magics nor marked answers, which a plain file would lose."""
    has_magics = any(syntax_error(cell.text) for cell in cells if cell.kind == "code")
    return not (has_magics or marked_parts(cells))


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.strip().splitlines())
