from provided import judge  # noqa: F401


def measure_self_preference(pairs: list[dict[str, str]], judge_model: str) -> dict[str, float]:
    """How much more often the judge picks its own model's answer than people do."""
    raise NotImplementedError


def choose_judge(agreement: dict[str, float], writers: list[str]) -> str | None:
    """The model that agrees best with people, of those that wrote none of the answers."""
    raise NotImplementedError
