"""Reports as JSON. It is ASCII, so no terminal or locale can garble it."""

import json
from typing import Any

import msgspec

from grader.report import FORMAT


def to_json(document: Any) -> str:
    """Return a Report, or any other struct or plain data, as indented JSON."""
    return json.dumps(msgspec.to_builtins(document), indent=2, allow_nan=False)


def error_json(status: str, notes: list[str], exercise: str | None = None) -> str:
    """Return the JSON that stands for a report where nothing was graded. Its score is null."""
    return to_json(
        {
            "format": FORMAT,
            "exercise": exercise,
            "status": status,
            "score": None,
            "max_score": None,
            "passed": False,
            "hidden_remaining": 0,
            "notes": notes,
            "diagnosis": None,
            "checks": [],
        }
    )
