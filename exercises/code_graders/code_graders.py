from provided import clauses  # noqa: F401


def exact_match(output: str, expected: str) -> bool:
    """Whether both texts have the same words, whatever their case and spacing."""
    raise NotImplementedError


def states_fact(answer: str, fact: str) -> bool:
    """Whether the answer mentions the fact at least once without denying it."""
    raise NotImplementedError


def choose_grader(output: str) -> str:
    """The cheapest kind of grader that fits one of the README's eight outputs."""
    raise NotImplementedError
