"""You only check that the fact's characters appear somewhere. That passes "definitely not 30
days", and "130 days" too: look at whole words, and at what comes before them.
"""

GRADERS = {
    "ticket_label": "exact",
    "order_number": "exact",
    "sql_query": "programmatic",
    "json_reply": "programmatic",
    "apology": "rubric",
    "handover_note": "rubric",
    "friendlier_reply": "llm_judge",
    "catchier_slogan": "llm_judge",
}


def words(text: str) -> list[str]:
    return text.lower().split()


def exact_match(output: str, expected: str) -> bool:
    return words(output) == words(expected)


def states_fact(answer: str, fact: str) -> bool:
    return fact.lower() in answer.lower()


def choose_grader(output: str) -> str:
    return GRADERS[output]
