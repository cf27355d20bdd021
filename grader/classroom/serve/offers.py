"""Reading serve.yaml: which exercises take hand-ins, and on what terms."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import datetime, time, timezone, tzinfo
from pathlib import Path
from typing import Any, Literal

import yaml

from grader.classroom.marking.late_file import (
    END_OF_DAY,
    LATE_FILE,
    parse_due_time,
    parse_time,
    parse_zone,
)
from grader.course import list_exercises
from grader.errors import ExerciseError, UsageError
from grader.exercise.yaml.document import Document
from grader.text import suggest

SERVE_FILE = "serve.yaml"

_TRIES = re.compile(r"(?P<count>\d{1,6})(?P<daily> ?(per|a|each|/) ?day)?")
_YES, _NO = ("yes", "true"), ("no", "false")
_ALREADY = datetime(2000, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class TryLimit:
    """A limit on hand-ins: for the whole exercise, or for each day of the calendar."""

    count: int
    is_daily: bool = False


@dataclass(frozen=True)
class Offer:
    """What serve.yaml says of one exercise. Each field is one of its keys."""

    tries: TryLimit | None = None
    hidden: Literal["verdicts", "score", "nothing"] = "verdicts"
    counts: Literal["latest", "best"] = "latest"
    opens: datetime | None = None
    closes: datetime | None = None  # its last second
    zone: tzinfo | None = None
    published: datetime | None = None  # from when students can read their marks
    markers: tuple[str, ...] = ()  # among whom the class is split
    anonymous: bool = False
    column: str | None = None  # the LMS's


def read_offers(root: Path) -> dict[str, Offer]:
    """Read a course's serve.yaml. A UsageError lists every problem, with its line."""
    path, problems = root / SERVE_FILE, list[str]()
    names = [folder.name for folder in list_exercises(root)]
    example = f"`{names[0] if names else 'total'}:`"
    if not path.is_file():
        raise UsageError(f"There is no {path}. Give it a line for each exercise, as in {example}.")
    try:
        document = Document(path, SERVE_FILE, problems)
    except ExerciseError as error:
        raise UsageError(str(error)) from error
    offers = {}
    for name, node in _entries(document, document.root, names, "exercise").items():
        offers[name] = _offer(document, node)
    if not offers and not problems:
        problems.append(f"{SERVE_FILE} lists no exercise. Add a line such as {example}.")
    if problems:
        raise UsageError("\n".join(problems))
    return offers


def _entries(
    document: Document, node: yaml.Node | None, known: list[str], noun: str
) -> dict[str, yaml.Node]:
    """Return a mapping's values by their keys. An empty node has none."""
    if not isinstance(node, yaml.MappingNode):
        if node and node.value:
            document.complain(node, f"expected `{noun}: value` lines, such as `{known[0]}:`.")
        return {}
    entries: dict[str, yaml.Node] = {}
    for key, value in node.value:
        if (name := str(key.value)) not in known:
            document.complain(key, f"there is no {noun} `{name}`. {_advice(name, known, noun)}")
        elif name in entries:
            document.complain(key, f"`{name}` is given twice. Keep one.")
        else:
            entries[name] = value
    return entries


def _advice(name: str, known: list[str], noun: str) -> str:
    if name in ("due", "penalty", "extensions"):
        return f"That belongs in the {LATE_FILE} of the exercise's folder in --out."
    if noun == "exercise" and name in (field.name for field in fields(Offer)):
        return "Indent this line under its exercise."
    return suggest(name, known)


def _offer(document: Document, node: yaml.Node) -> Offer:
    def zone() -> tzinfo:
        if offer.zone is None:
            raise UsageError("a time needs `zone`. Add a line such as `zone: America/New_York`.")
        return offer.zone

    def published(text: str) -> datetime | None:
        if text[:1].isdigit():
            return parse_time(text, zone(), time())
        return _ALREADY if _is_yes(text) else None

    parsers: dict[str, Callable[[str], Any]] = {
        "tries": _tries,
        "zone": parse_zone,
        "hidden": lambda text: _one_of(text, "verdicts", "score", "nothing"),
        "counts": lambda text: _one_of(text, "latest", "best"),
        "opens": lambda text: parse_time(text, zone(), time()),
        "closes": lambda text: parse_due_time(text, zone(), END_OF_DAY),
        "published": published,
        "markers": lambda text: tuple(dict.fromkeys(text.split("\n"))),
        "anonymous": _is_yes,
        "column": str,
    }
    offer, given = Offer(), _entries(document, node, list(parsers), "key")
    for key in (key for key in parsers if key in given):
        try:
            offer = replace(offer, **{key: parsers[key](_text(given[key], key == "markers"))})
        except UsageError as error:
            document.complain(node, f"`{key}`: {error}", key)
    if offer.opens and offer.closes and offer.closes < offer.opens:
        document.complain(node, "it closes before it opens.", "closes")
    if offer.published and offer.hidden != "verdicts" and "closes" not in given:
        problem = "`published` needs `closes` here, since marks show the hidden checks' verdicts."
        document.complain(node, problem, "published")
    return offer


def _text(node: yaml.Node, may_be_list: bool) -> str:
    """Return a value as it was typed. A list has a line for each of its parts."""
    parts = node.value if may_be_list and isinstance(node, yaml.SequenceNode) else [node]
    if not parts or not all(isinstance(part, yaml.ScalarNode) and part.value for part in parts):
        raise UsageError("give one value here, or remove the line.")
    return "\n".join(" ".join(part.value.split()) for part in parts)


def _tries(text: str) -> TryLimit:
    match = _TRIES.fullmatch(text.casefold())
    if not match or not int(match["count"]):
        raise UsageError(
            f"`{text}` is no number of tries. Write `5` or `3 per day`, or remove the line."
        )
    return TryLimit(int(match["count"]), bool(match["daily"]))


def _one_of(text: str, *choices: str) -> str:
    if text.casefold() not in choices:
        raise UsageError(f"`{text}` is none of {', '.join(choices)}.")
    return text.casefold()


def _is_yes(text: str) -> bool:
    return _one_of(text, *_YES, *_NO) in _YES
