from provided import judge  # noqa: F401


def confusion_matrix(human: list[str], judged: list[str]) -> dict[str, dict[str, int]]:
    """matrix[h][j] counts the items that the person labelled h and the judge j."""
    raise NotImplementedError


def raw_agreement(human: list[str], judged: list[str]) -> float:
    """The share of items that both gave the same label."""
    raise NotImplementedError


def cohens_kappa(human: list[str], judged: list[str]) -> float | None:
    """Agreement beyond chance, or None where that is undefined."""
    raise NotImplementedError


def calibrate(rows: list[dict[str, str]]) -> dict[str, object]:
    """Run the judge on labelled rows: matrix, raw_agreement, kappa and trusted."""
    raise NotImplementedError
