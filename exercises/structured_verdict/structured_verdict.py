from provided import ask_model  # noqa: F401


def build_prompt(question: str, answer: str, must_include: list[str], must_not: list[str]) -> str:
    """A prompt that asks for a verdict on the answer, against these criteria."""
    raise NotImplementedError


def parse_verdict(reply: str) -> dict[str, str]:
    """The verdict (PASS, FAIL or UNREADABLE) and the reason in a model's reply."""
    raise NotImplementedError


def judge_answer(
    question: str, answer: str, must_include: list[str], must_not: list[str]
) -> dict[str, str]:
    """Ask the model once, and parse its reply."""
    raise NotImplementedError
