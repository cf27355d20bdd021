from provided import judge  # noqa: F401


def evaluate_judge(pairs: list[dict[str, str]]) -> dict[str, float]:
    """Agreement with people, raw and swap-checked, and how often position flips the verdict."""
    # Your code here
    return {"raw_agreement": 0.0, "swap_checked_agreement": 0.0, "position_flip_rate": 0.0}
