"""The judge is still swayed by how an answer is written. In V4, name both length and style as
things to ignore.
"""

from typing import Any

from provided import judge, scores

V1 = "Rate this answer to a customer's question from 1 to 5. A 3 or more is good enough."

V2 = """
You are checking an answer to a customer's question.
Reply PASS or FAIL, then give a one-line critique.
"""

CRITERIA = """
The answer must say that the window is 30 days, and that a receipt is needed.
It must not promise free shipping.
"""
V3 = V2 + CRITERIA

FACTS_ONLY = """
Ignore length.
"""
V4 = V3 + FACTS_ONLY

VERSIONS = {"v1": V1, "v2": V2, "v3": V3, "v4": V4}

CHOSEN = "v4"

BLAME = {7: "label", 11: "judge"}


def compare_versions(cases: list[dict[str, str]]) -> dict[str, Any]:
    """Each version's agreement and kappa. This one is written for you."""
    results = {}
    for name, prompt in VERSIONS.items():
        verdicts = [judge(prompt, case["answer"]) for case in cases]
        results[name] = scores(cases, verdicts)
    return results
