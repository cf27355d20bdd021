"""Reports as JSON. It is ASCII, so no terminal or locale can garble it."""

import json
from typing import Any

import msgspec

from grader.report import FORMAT


def to_json(document: Any) -> str:
    """A Report, or any other struct."""
    return json.dumps(msgspec.to_builtins(document), indent=2, allow_nan=False)


def error_json(status: str, notes: list[str], exercise: str | None = None) -> str:
    """A report's fields where nothing was graded: there is no score, not a zero."""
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
