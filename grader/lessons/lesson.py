"""A lesson: the page to read before an exercise, and before those up to the next page."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from grader.errors import ExerciseError
from grader.exercise.layout import FIGURE_ENDING, LESSON
from grader.lessons.figure import LessonFigure, read_figure
from grader.text import read_utf8

MAX_BYTES = 200_000
_FIGURE_LINK = re.compile(rf"!?\[.*\]\(<?(?:\./)?([^/\\<>]+{re.escape(FIGURE_ENDING)})>?\)")


class Lesson(Struct, frozen=True):
    """A lesson's page, in the parts that are shown one at a time."""

    parts: tuple[str | LessonFigure, ...]  # Markdown, cut at each figure and each `##` heading


def lesson_group(folders: list[Path], folder: Path) -> list[Path]:
    """Return the exercises that share this one's lesson, if it has one. The first holds it."""
    starts = [index for index, each in enumerate(folders) if (each / LESSON).is_file()]
    groups = (folders[start:end] for start, end in pairwise([*starts, len(folders)]))
    return next((group for group in groups if folder in group), [])


def read_lesson(folder: Path) -> Lesson:
    """Read the page in an exercise's folder, or raise one ExerciseError with every problem."""
    shown = f"{folder.parent.name}/{folder.name}"
    parts: list[str | LessonFigure] = []
    problems: list[str] = []
    try:
        for line, text in _cut(_read_text(folder / LESSON, f"{shown}/{LESSON}")):
            link = _FIGURE_LINK.fullmatch(text.strip())
            if not link:
                parts.append(text)
            elif not (path := folder / unquote(link[1])).is_file():
                place = f"{shown}/{LESSON}, line {line}"
                problems.append(f"{place}: there is no {path.name} beside it. Add it.")
            elif figure := read_figure(path, f"{shown}/{path.name}", problems):
                parts.append(figure)
    except OSError as error:
        problems.append(f"{error.filename} can't be read: {error.strerror}.")
    if problems:
        raise ExerciseError("\n".join(dict.fromkeys(problems)))
    return Lesson(tuple(parts))


def _read_text(path: Path, shown: str) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise ExerciseError(f"{shown} is over {MAX_BYTES // 1000} kB. Split it between exercises.")
    try:
        text = read_utf8(path)
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise ExerciseError(f"{shown} is not UTF-8 text. Save it as that.")
    return text.replace("\xa0", " ")  # pasted from a web page; a terminal would show its code


def _cut(page: str) -> Iterator[tuple[int, str]]:
    """Cut a page into pieces. Yield each that isn't blank, with the number of its first line."""
    lines = page.split("\n")
    cuts = {0, len(lines)}
    for opening, content in pairwise(MarkdownIt().parse(page)):
        cuts.update(_cuts_at(opening, content))
    for start, end in pairwise(sorted(cuts)):
        if text := "\n".join(lines[start:end]).rstrip():
            yield start + 1, text


def _cuts_at(opening: Token, content: Token) -> list[int]:
    """Return the lines at which to cut: before a heading, and on both sides of a figure's link.

    There is no cut inside a list or a quote.
    """
    if opening.level or not opening.map:
        return []
    if opening.type == "heading_open" and opening.tag == "h2":
        return opening.map[:1]
    is_figure = opening.type == "paragraph_open" and _FIGURE_LINK.fullmatch(content.content)
    return opening.map if is_figure else []
