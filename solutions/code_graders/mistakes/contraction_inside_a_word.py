"""You look for "n't" anywhere in a word. Only a word that ends in it is a negation."""

from provided import clauses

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


def is_negation(word: str) -> bool:
    return word in ("no", "not", "never") or "n't" in word


def exact_match(output: str, expected: str) -> bool:
    return words(output) == words(expected)


def states_fact(answer: str, fact: str) -> bool:
    wanted = words(fact)
    for clause in clauses(answer):
        said = words(clause)
        for start, word in enumerate(said):
            if said[start : start + len(wanted)] == wanted:
                return True
            if is_negation(word):
                break
    return False


def choose_grader(output: str) -> str:
    return GRADERS[output]
