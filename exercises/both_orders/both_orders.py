from provided import judge  # noqa: F401


def verdict(question: str, a: str, b: str) -> str:
    """The answer that wins in both orders, "a" or "b", or else "tie"."""
    raise NotImplementedError


def compare_orders(pairs: list[dict[str, str]]) -> dict[str, dict[str, int] | float]:
    """The wins from one order and from both, and how often the order flips the pick."""
    raise NotImplementedError
