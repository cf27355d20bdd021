"""Finding the pairs who share code that was not handed out, and that few others wrote.

copydetect drops comments and layout, and puts one letter for each name and string. A *passage* is
a stretch of what is left, by its hash. Its own comparison of every file with every other is
quadratic, and can't tell what is common, so the passages are counted here.
"""

import ast
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations

from copydetect.utils import filter_code, hashed_kgrams  # type: ignore[import-untyped]

from grader import pysource
from grader.exercise import Exercise
from grader.report.code import Listing, listings, shown_text
from grader.submission.reading import read_submission

PASSAGE = 25  # characters, or about two lines
MIN_PASSAGES = 100  # that a pair shares. They overlap, so this is about eight lines
MIN_SHARE = 0.6  # of the rare passages of whoever has fewer

_FENCED = re.compile(r"^ *```[^\n]*\n(.*?)^ *```", re.DOTALL | re.MULTILINE)

Code = tuple[Listing, ...]


@dataclass(frozen=True)
class Match:
    """One author's side of a pair."""

    author: str
    lines: list[set[int]]  # for each listing, the numbers of the lines that the other has too


@dataclass(frozen=True)
class SimilarPair:
    """Two authors whose code is alike."""

    first: Match
    second: Match
    share: float  # of the rare passages of whoever has fewer


def handed_out(exercise: Exercise) -> list[Listing]:
    """Return the Python that every student got: the exercise's files and its README's examples."""
    texts = [path.read_text("utf-8", "replace") for path in exercise.folder.rglob("*.py")]
    for readme in exercise.folder.glob("*.md"):
        texts += _FENCED.findall(readme.read_text("utf-8", "replace"))
    code = [Listing("", text) for text in texts]
    if exercise.notebook.is_file():
        code += listings(read_submission(exercise, exercise.notebook))
    return code


def most_authors(class_size: int) -> int:
    """Return how many authors may have a passage before it counts as common."""
    return min(max(class_size // 10, 5), 20)


def similar_pairs(code: Mapping[str, Code], given: Iterable[Listing]) -> list[SimilarPair]:
    """Return the pairs who share rare code, the most alike first.

    An author is a student, or a group that worked together. `given` is the code that was handed
    out.
    """
    known = set(_FilteredCode(tuple(given)).passages)
    filtered = {work: _FilteredCode(work) for work in set(code.values())}
    authors_of: dict[int, list[str]] = defaultdict(list)
    for author, work in code.items():
        for passage in set(filtered[work].passages) - known:
            authors_of[passage].append(author)
    limit = most_authors(len(code))
    rare = {passage for passage, authors in authors_of.items() if len(authors) <= limit}

    pairs = []
    for (first, second), share in _shares(authors_of[passage] for passage in rare).items():
        one, other = filtered[code[first]], filtered[code[second]]
        shared = rare.intersection(one.passages).intersection(other.passages)
        matches = Match(first, one.lines_with(shared)), Match(second, other.lines_with(shared))
        pairs.append(SimilarPair(*matches, share))
    return sorted(pairs, key=lambda pair: (-pair.share, pair.first.author, pair.second.author))


def _shares(authors_by_passage: Iterable[list[str]]) -> dict[tuple[str, str], float]:
    """Return the share of passages that each pair has in common, for the pairs with enough."""
    own, shared = Counter[str](), Counter[tuple[str, str]]()
    for authors, passages in Counter(map(tuple, authors_by_passage)).items():
        for author in authors:
            own[author] += passages
        for pair in combinations(authors, 2):
            shared[pair] += passages
    shares = {
        (first, second): passages / min(own[first], own[second])
        for (first, second), passages in shared.items()
        if passages >= MIN_PASSAGES
    }
    return {pair: share for pair, share in shares.items() if share >= MIN_SHARE}


class _FilteredCode:
    """All of one author's Python as one filtered text, so that cells and files hide nothing."""

    def __init__(self, work: Code) -> None:
        self._lines: list[Sequence[int]] = []  # for each listing, the line of each character
        texts = []
        for listing in work:
            text, lines = _filtered(shown_text(listing) if listing.is_python else "")
            texts.append(text)
            self._lines.append(lines)
        self.passages: list[int] = hashed_kgrams("".join(texts), PASSAGE).tolist()

    def lines_with(self, shared: set[int]) -> list[set[int]]:
        """Return, for each listing, the lines that lie mostly in these passages."""
        covered = bytearray(len(self.passages) + PASSAGE)
        for start, passage in enumerate(self.passages):
            if passage in shared:
                covered[start : start + PASSAGE] = b"\1" * PASSAGE
        found, start = [], 0
        for lines in self._lines:
            inside = Counter(line for at, line in enumerate(lines, start) if covered[at])
            found.append({line for line, size in Counter(lines).items() if 2 * inside[line] > size})
            start += len(lines)
        return found


def _filtered(source: str) -> tuple[str, list[int]]:
    """Return copydetect's filtered text, and the line that each of its characters came from."""
    source = f"#\n{_without_docstrings(source)}\n#\n"  # Pygments would strip empty lines
    text, offsets = filter_code(source, "", language="python")
    places = offsets[:, 0].tolist()
    # How much was dropped up to each place. copydetect's figure for a class's name is too low.
    dropped = list(accumulate(offsets[:, 1].tolist(), max))
    line_ends = list(accumulate(len(line) + 1 for line in source.split("\n")))
    origins = (at + dropped[bisect_left(places, at, lo=1)] for at in range(len(text)))
    return text, [bisect_left(line_ends, origin + 1) for origin in origins]


def _without_docstrings(source: str) -> str:
    """Blank out the docstrings. They are comments too, but copydetect keeps a letter for each."""
    if '"""' not in source and "'''" not in source:
        return source
    try:
        tree = pysource.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
    lines = source.split("\n")
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            first, end = node.lineno - 1, node.end_lineno or node.lineno
            lines[first:end] = [lines[first][: node.col_offset], *[""] * (end - first - 1)]
    return "\n".join(lines)
