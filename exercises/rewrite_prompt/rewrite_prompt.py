from typing import Any

from provided import judge, scores

V1 = "Rate this answer to a customer's question from 1 to 5. A 3 or more is good enough."

# 1. PASS or FAIL with a one-line critique, in place of the scale.
V2 = """
"""

# 2. What an answer must include, and what it must not.
CRITERIA = """
"""
V3 = V2 + CRITERIA

# 3. Length and style don't count.
FACTS_ONLY = """
"""
V4 = V3 + FACTS_ONLY

VERSIONS = {"v1": V1, "v2": V2, "v3": V3, "v4": V4}

# The name of the version to keep, such as "v1". Choose it on the tuning cases.
CHOSEN = ""

# For each tuning case where that version and the label disagree, who is wrong: "judge" or "label".
BLAME: dict[int, str] = {}


def compare_versions(cases: list[dict[str, str]]) -> dict[str, Any]:
    """Each version's agreement and kappa. This one is written for you."""
    results = {}
    for name, prompt in VERSIONS.items():
        verdicts = [judge(prompt, case["answer"]) for case in cases]
        results[name] = scores(cases, verdicts)
    return results


if __name__ == "__main__":
    from table import print_results

    print_results(VERSIONS, CHOSEN)
