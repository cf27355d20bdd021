from typing import Any

from provided import agreement, judge, kappa  # noqa: F401


def measure(version: str, cases: list[dict[str, str]]) -> dict[str, float | None]:
    """One version's agreement and kappa on these cases."""
    raise NotImplementedError


def choose(scores: dict[str, dict[str, float | None]]) -> str:
    """The version with the highest kappa."""
    raise NotImplementedError


def harden(versions: list[str], cases: list[dict[str, str]]) -> dict[str, Any]:
    """The table, the version chosen on the tuning cases, and whether it overfits."""
    raise NotImplementedError
