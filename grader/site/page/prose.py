"""A course's Markdown as HTML that runs no script and loads nothing from another host."""

import base64
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_COMMAND = re.compile(r"(?:^|`)(?:\$ )?(?:grade|python3?|pip|pytest) ", re.MULTILINE)
_PHONE_CHARACTERS = 60  # of a table's row, if its cells may take two lines
_PICTURES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",  # in an <img>, its scripts and links are dead
    ".webp": "image/webp",
}


@dataclass(frozen=True)
class Prose:
    """Markdown that has been rendered."""

    title: str  # the opening `#` heading, if there is one. It is left out of `html`
    html: Markup
    has_commands: bool  # it shows commands to type in a terminal


@dataclass(frozen=True)
class ProseRenderer:
    """A renderer for the Markdown of the file at `path`.

    `addresses` has every file that a link may lead to.
    """

    path: Path
    addresses: Mapping[Path, str]

    def render(self, text: str, without: Collection[str] = ()) -> Prose:
        """Render the text. `without` names the sections to leave out, by their headings."""
        markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        tokens = list(_without_sections(markdown.parse(text), without))
        title = ""
        if tokens and tokens[0].tag == "h1":
            title, tokens = _words(tokens[1]), tokens[3:]
        for index, token in enumerate(tokens):
            if token.type == "heading_open":
                token.attrSet("data-anchor", _slug(_words(tokens[index + 1])))
            elif token.type == "table_open":
                _label_if_wide(tokens[index:])
            elif token.type == "th_open" and not tokens[index + 1].content:
                token.tag = tokens[index + 2].tag = "td"  # a screen reader expects a name
            elif token.type == "html_block":
                token.content = f'<p class="message">{_as_text(token.content)}</p>\n'
            if token.tag == "h1":  # the page has its own
                token.tag = "h2"
            self._make_safe(token.children or [])
        html = markdown.renderer.render(tokens, markdown.options, {})
        return Prose(title, Markup(html), has_commands=bool(_COMMAND.search(text)))

    def _make_safe(self, inline: list[Token]) -> None:
        link = None
        for token in inline:
            if token.type == "html_inline":
                token.content = _as_text(token.content)
            elif token.type == "image":
                self._embed(token, is_in_link=link is not None)
            elif token.type == "link_open":
                self._redirect(link := token)
            elif token.type == "link_close" and link:
                token.tag, link = link.tag, None

    def _redirect(self, link: Token) -> None:
        """Point a link at its page. One that leads nowhere on the site or the web becomes text."""
        target = str(link.attrs["href"])
        name, _, anchor = target.partition("#")
        if _OUTSIDE.match(target):
            link.attrs |= {"target": "_blank", "rel": "noreferrer"}
        elif page := self.addresses.get(self._find(name)):
            link.attrs["href"] = f"{page}#{_slug(unquote(anchor))}" if anchor else page
        else:
            link.tag, link.attrs = "span", {}

    def _embed(self, image: Token, is_in_link: bool) -> None:
        """Put a picture of the course into the page.

        One from elsewhere becomes a link, so that only a click calls its host.
        """
        source = str(image.attrs["src"])
        path = self._find(source)
        kind = _PICTURES.get(path.suffix.lower())
        if kind and path in self.addresses:
            image.attrs["src"] = (
                f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
            )
            return
        words = escape(_words(image) or source)
        if _OUTSIDE.match(source) and not is_in_link:
            words = Markup('<a href="{}" target="_blank" rel="noreferrer">{}</a>').format(
                source, words
            )
        image.type, image.content = "html_inline", str(words)

    def _find(self, name: str) -> Path:
        return Path(os.path.normpath(self.path.parent / unquote(name))) if name else self.path


def _without_sections(tokens: list[Token], headings: Collection[str]) -> Iterator[Token]:
    skipping = ""  # the tag of the heading, while in its section
    for index, token in enumerate(tokens):
        is_heading = token.type == "heading_open" and not token.level
        if is_heading and (not skipping or token.tag <= skipping):
            skipping = token.tag if _words(tokens[index + 1]) in headings else ""
        if not skipping:
            yield token


def _label_if_wide(tokens: list[Token]) -> None:
    """Give each cell its heading, if a phone has no room for the table that these tokens open."""
    rows: list[list[tuple[Token, str]]] = []
    for token, following in pairwise(takewhile(lambda each: each.type != "table_close", tokens)):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append((token, _words(following)))
    columns = list(zip(*rows, strict=True))
    if sum(max(len(text) for _, text in column) + 2 for column in columns) > _PHONE_CHARACTERS:
        tokens[0].attrSet("class", "wide")
        for (_, heading), *cells in columns:
            for cell, _ in cells:
                cell.attrSet("data-heading", heading)


def _as_text(html: str) -> str:
    """Escape raw HTML so that it is shown as typed, but drop comments and keep line breaks."""
    lines = _BREAK.split(_COMMENT.sub("", html).strip())
    return "<br>".join(map(escape, lines))


def _words(inline: Token) -> str:
    return "".join(child.content for child in inline.children or [])


def _slug(heading: str) -> str:
    """Make a heading's anchor as GitHub does, so that links which work there work here."""
    return quote(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-"))
