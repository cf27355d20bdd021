from provided import judge  # noqa: F401


def measure_verbosity(pairs: list[dict[str, str]]) -> dict[str, float]:
    """How often a longer, wrong answer beats the correct one in both orders."""
    raise NotImplementedError


def grounded_score(claims: list[str], supported: list[str], contradicted: list[str]) -> int:
    """The supported claims less the contradicted ones, each counted once."""
    raise NotImplementedError
