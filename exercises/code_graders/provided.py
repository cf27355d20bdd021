"""A helper for states_fact. Read it, but don't edit it: grading uses the original."""

import re


def clauses(text: str) -> list[str]:
    """Cut text at its punctuation: "No, it is $4.50." gives ["No", "it is $4.50"]."""
    # A mark only ends a clause before whitespace or the end, so numbers stay whole.
    return [clause for clause in re.split(r"[.,;:!?]+(?:\s+|$)", text) if clause]
