from typing import Any

from provided import PADDING, ask_model, labelled  # noqa: F401

MODEL = ""
TEMPERATURE: float | None = None
PROMPT_VERSION = ""

# Your own verdict, "PASS" or "FAIL", on at least 15 of provided.ANSWERS, by number.
LABELS: dict[int, str] = {}


def judge_answer(
    question: str, answer: str, must_include: list[str], must_not: list[str]
) -> dict[str, str]:
    """The model's verdict and reason."""
    raise NotImplementedError


def calibrate(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """The judge against the labels: unreadable, matrix, raw_agreement and kappa."""
    raise NotImplementedError


def measure_bias(rows: list[dict[str, Any]]) -> dict[str, float]:
    """position_flip_rate and verbosity_flip_rate."""
    raise NotImplementedError


if __name__ == "__main__":
    print(calibrate(labelled(LABELS)))
    print(measure_bias(labelled(LABELS)))
