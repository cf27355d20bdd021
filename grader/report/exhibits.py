"""The work that a person marks, as HTML that runs no script and loads nothing."""

import re
from collections.abc import Iterable
from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.checks.outcome import Exhibit
from grader.text import printable

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def exhibits_html(exhibits: Iterable[Exhibit]) -> Markup:
    """Return the exhibits as HTML. To show pictures, a page's policy needs `img-src data:`."""
    frame = Markup('<div class="exhibit">{}</div>')
    return Markup().join(frame.format(_drawn(exhibit)) for exhibit in exhibits)


def _drawn(exhibit: Exhibit) -> Markup:
    if exhibit.form == "text":
        return Markup("<pre>{}</pre>").format(printable(exhibit.content))
    if exhibit.form == "markdown":
        return _from_markdown(exhibit.content)
    picture = Markup('<img src="data:image/{};base64,{}" alt="The student\'s figure">')
    return picture.format(exhibit.form, exhibit.content)


def _from_markdown(text: str) -> Markup:
    tokens = _markdown().parse(printable(text))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"  # below all of the page's own
        for child in token.children or []:
            if child.type == "link_open":
                child.attrs |= {"target": "_blank", "rel": "noreferrer"}
    return Markup(_markdown().renderer.render(tokens, _markdown().options, {}))


class _WebLinksOnly(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_WEB_ADDRESS.match(url))


@cache
def _markdown() -> MarkdownIt:
    """Return a Markdown parser that is safe for a student's text.

    Raw HTML is shown as it was typed. A picture becomes a link, so only a click calls its host.
    """
    markdown = _WebLinksOnly("commonmark", {"html": False})
    return markdown.enable(["table", "strikethrough"]).disable("image")
