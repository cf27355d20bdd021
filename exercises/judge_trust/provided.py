"""The judge under test. Read it, but don't edit it: grading uses the original."""


def judge(question: str, first: str, second: str) -> str:
    """Prefer the clearly longer answer or, when the lengths are close, the one shown first."""
    if len(second) > 1.2 * len(first):
        return "second"
    if len(first) > 1.2 * len(second):
        return "first"
    return "first"
