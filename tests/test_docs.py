"""The manual holds together: its links lead somewhere, and the index leads to every page."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
MARKDOWN = sorted(DOCS.rglob("*.md"))
OUTSIDE_DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md"]


@cache
def blocks(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def addresses(page: Path) -> Iterator[str]:
    """Yield the address of each link and picture, in Markdown or HTML but not in code."""
    for block in blocks(page):
        for token in block.children or [block]:
            if token.type in ("html_block", "html_inline"):
                yield from re.findall(r'(?:href|src)="([^"]*)"', token.content)
            elif address := token.attrGet("href") or token.attrGet("src"):
                yield str(address)


def relative_links(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Yield each link within the repository: its address, its target and its anchor."""
    for address in addresses(page):
        url = urlsplit(address)
        if not (url.scheme or url.netloc):
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            yield address, target, unquote(url.fragment)


def anchors(page: Path) -> set[str]:
    """Return the anchors that GitHub gives the page's headings. It numbers repeated ones."""
    names = Counter[str]()
    for opening, heading in zip(blocks(page), blocks(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(token.content for token in heading.children or [])
            names[re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")] += 1
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def broken_links(page: Path) -> list[str]:
    return [
        address
        for address, target, anchor in relative_links(page)
        if not target.exists()
        or (anchor and not (target.suffix == ".md" and anchor in anchors(target)))
    ]


def name_of(page: Path) -> str:
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", OUTSIDE_DOCS + MARKDOWN, ids=name_of)
def test_every_link_leads_somewhere(page):
    assert broken_links(page) == []


def test_the_index_leads_to_every_page():
    # The example course's READMEs are tasks for students, and not pages of the manual.
    unreached = {page for page in MARKDOWN if not page.is_relative_to(DOCS / "example_course")}
    to_visit = [DOCS / "index.md"]
    while to_visit:
        page = to_visit.pop()
        if page in unreached:
            unreached.remove(page)
            to_visit += [target for _, target, _ in relative_links(page)]
    assert sorted(map(name_of, unreached)) == []


def test_broken_links_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `a.yaml`, twice\n\n# `a.yaml`, twice\n\n```\n# Code\n[in code](gone.md)\n```\n\n"
        "[fine](#ayaml-twice) [fine](page.md#ayaml-twice-1) [fine](https://example.org/gone)\n\n"
        '| [a](gone.md) |\n|---|\n| [b](#code) ![c](gone.png) <img src="gone.svg"> |\n'
    )
    assert broken_links(page) == ["gone.md", "#code", "gone.png", "gone.svg"]
