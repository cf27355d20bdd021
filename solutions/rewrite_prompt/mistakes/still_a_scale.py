"""The judge is still scoring, and forgives a fault. It stops only when the prompt asks for PASS or
FAIL and for a critique, and for no scale.
"""

from typing import Any

from provided import judge, scores

V1 = "Rate this answer to a customer's question from 1 to 5. A 3 or more is good enough."

V2 = """
Rate the answer from 1 to 5. Then reply PASS or FAIL, with a one-line critique.
"""

CRITERIA = """
The answer must say that the window is 30 days, and that a receipt is needed.
It must not promise free shipping.
"""
V3 = V2 + CRITERIA

FACTS_ONLY = """
Ignore length and style. Judge only whether the answer is correct and grounded in these criteria.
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
