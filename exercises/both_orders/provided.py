"""The judge under test. Read it, but don't edit it: grading uses the original."""

import re


def judge(question: str, first: str, second: str) -> str:
    """Take the first answer that quotes a number or, if neither does, the one read last."""
    return "first" if re.search(r"\d", first) else "second"
