"""Reading a verdict from a reply. Whatever leaves room for doubt is unreadable: None."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

_LEAD = r"(?:(?:the )?(?:(?:better|best|final) )?(?:answer|verdict)(?: is)?:? )*"


def read_word(reply: str, verdicts: Collection[str]) -> str | None:
    """Return the verdict that stands alone on the first line, if no later line gives another.

    Searching the reply would find A in "A good answer..." and PASS in "This does not pass".
    """
    known = {verdict.casefold(): verdict for verdict in verdicts}
    choices = "|".join(map(re.escape, known))
    pattern = rf"{_LEAD}({choices})(?: is better)?[.!]?"
    bare = re.sub(r"[*`#\"'()\[\]]", "", without_thinking(reply)).casefold()
    lines = [" ".join(line.split()) for line in bare.splitlines() if line.strip()]
    matches = [re.fullmatch(pattern, line) for line in lines]
    if not (matches and matches[0]):
        return None
    said = {match[1] for match in matches if match}
    return known[said.pop()] if len(said) == 1 else None


def read_object(reply: str, verdicts: Collection[str], prompt: str) -> dict[str, Any] | None:
    """Return the reply's only JSON object with a `verdict`, which is then spelt as in `verdicts`.

    A model that copies the prompt's example, or an object that a student planted, has not judged.
    """
    known = {verdict.casefold(): verdict for verdict in verdicts}
    text = without_thinking(reply)
    if text.count('"verdict"') != 1:
        return None
    for found in _objects(text):
        verdict = known.get(str(found.get("verdict")).strip().casefold())
        if verdict and found not in _objects(prompt):
            return {**found, "verdict": verdict}
    return None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    for opening in re.finditer(r'\{\s*"', text):
        with suppress(ValueError, RecursionError):
            yield json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0]


def without_thinking(reply: str) -> str:
    """Remove the thinking that local servers put before a model's answer.

    Where the chat template opens the tag itself, the reply holds only the closing one.
    """
    answer = reply.rpartition("</think>")[2]
    return "" if answer.lstrip().startswith("<think>") else answer
