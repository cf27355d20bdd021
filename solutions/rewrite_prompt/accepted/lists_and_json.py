from typing import Any

from provided import judge, scores

V1 = "Rate this answer to a customer's question from 1 to 5. A 3 or more is good enough."

V2 = """
Don't use a 1-5 scale. Return JSON: {"reason": "one sentence", "verdict": "PASS" or "FAIL"}
"""

CRITERIA = """
FAIL the answer if it:
- doesn't give the thirty-day window
- leaves out the receipt
- says that return shipping is free
"""
V3 = V2 + CRITERIA

FACTS_ONLY = """
A longer answer is not a better one, and tone doesn't matter.
"""
V4 = V3 + FACTS_ONLY

VERSIONS = {"v1": V1, "v2": V2, "v3": V3, "v4": V4}

CHOSEN = "V4"

BLAME = {11: "Judge", 7: "Label"}


def compare_versions(cases: list[dict[str, str]]) -> dict[str, Any]:
    """Each version's agreement and kappa. This one is written for you."""
    results = {}
    for name, prompt in VERSIONS.items():
        verdicts = [judge(prompt, case["answer"]) for case in cases]
        results[name] = scores(cases, verdicts)
    return results
