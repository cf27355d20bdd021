"""A student's code as they wrote it, and as highlighted HTML in which all of it stays text."""

import re
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from html import escape
from itertools import groupby

from markupsafe import Markup
from msgspec import Struct
from pygments import lexers, token  # type: ignore[import-untyped]

from grader.submission import Submission
from grader.text import decode_utf8, is_binary, printable

MAX_CHARACTERS = 100_000  # of one file
_MAX_HIGHLIGHTED = 30_000  # some of Pygments' patterns are slow on long, odd text
# Pygments takes 10 ms for 100 lines. So it is given pieces whose colours don't depend on what is
# around them, and each piece once for a whole class.
_PIECE = re.compile(
    r"""
      \#[^\n]*
    | \w{0,2} (?: ("{3}|'{3}) (?:\\.?|[^\\])*? (?:\1|\Z) | (["']) (?:\\.?|[^\\\n])*? (?:\2|$) )
    | (?:def|class)\ +\w+ | (?:from|import)\  | \d[\w.]* | @?\w+
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)

# The classes of templates/work.css. The first that fits is taken.
_STYLES = {
    token.Comment: "c",
    token.String: "s",
    token.Number: "n",
    token.Keyword.Constant: "n",
    token.Keyword: "k",
    token.Operator.Word: "k",
    token.Name.Function: "d",
    token.Name.Class: "d",
    token.Name.Decorator: "d",
}


class Listing(Struct, frozen=True):
    """The text of a file, or of one cell of a notebook, under its name."""

    name: str
    text: str
    is_python: bool = True
    is_text: bool = True  # if not, `text` only says how large the file is


def listings(submission: Submission) -> list[Listing]:
    """Return the main file or the notebook's code cells, and then the files beside it."""
    found = [Listing(f"cell {number}", text) for number, text in submission.cells]
    if submission.has_main_file and not submission.is_notebook:
        found.append(_listing(submission.filename, submission.source, is_python=True))
    for name, content in sorted(submission.files.items()):
        found.append(_listing(name, content, is_python=name.endswith(".py")))
    return found


def _listing(name: str, content: bytes, is_python: bool) -> Listing:
    if is_binary(content):
        return binary_listing(name, content)
    return Listing(name, decode_utf8(content, "replace"), is_python)


def binary_listing(name: str, content: bytes) -> Listing:
    """Return what stands for a file that is not text."""
    said = f"({len(content):,} bytes that are not text. `grade review` can open the file.)"
    return Listing(name, said, is_python=False, is_text=False)


def code_html(code: Iterable[Listing]) -> Markup:
    """Draw each listing under its name, with line numbers that are not copied with the code."""
    return Markup().join(map(listing_html, code))


def listing_html(listing: Listing, marked: Container[int] = ()) -> Markup:
    """Draw one listing. The `marked` lines, counted from 1, stand out."""
    lines = [
        f'<code class="marked">{line}\n</code>' if number in marked else f"<code>{line}\n</code>"
        for number, line in enumerate(_highlighted_lines(listing), 1)
    ]
    if (more := len(listing.text) - MAX_CHARACTERS) > 0:
        lines.append(f'<span class="soft">… and {more:,} more characters</span>')
    figure = Markup('<figure class="listing"><figcaption>{}</figcaption><pre>{}</pre></figure>')
    return figure.format(printable(listing.name), Markup("".join(lines)))


def shown_text(listing: Listing) -> str:
    """Return the listing's text as it is shown and numbered: cut, and with plain line ends."""
    # A lone carriage return ends a line for Python too, so the numbers agree with a traceback's.
    text = listing.text[:MAX_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n")
    return printable(text).rstrip("\n")


def _highlighted_lines(listing: Listing) -> list[str]:
    text = shown_text(listing)
    if not listing.is_python or len(text) > _MAX_HIGHLIGHTED:
        return escape(text, quote=False).split("\n")
    html, end = [], 0
    for piece in _PIECE.finditer(text):
        html += [escape(text[end : piece.start()], quote=False), _highlighted(piece[0])]
        end = piece.end()
    html.append(escape(text[end:], quote=False))
    return "".join(html).split("\n")


@lru_cache(maxsize=20_000)
def _highlighted(text: str) -> str:
    pieces = []
    tokens = lexers.PythonLexer().get_tokens_unprocessed(text)
    for style, run in groupby(tokens, key=lambda each: _style(each[1])):
        piece = escape("".join(value for _, _, value in run), quote=False)
        if style:
            start = f'<i class="{style}">'
            piece = start + piece.replace("\n", f"</i>\n{start}") + "</i>"
        pieces.append(piece)
    return "".join(pieces)


@cache
def _style(token_type: object) -> str:
    return next((style for kind, style in _STYLES.items() if token_type in kind), "")
