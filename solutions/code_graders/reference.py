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
    return word in ("no", "not", "never") or word.endswith("n't")


def exact_match(output: str, expected: str) -> bool:
    """Whether both texts have the same words, whatever their case and spacing."""
    return words(output) == words(expected)


def states_fact(answer: str, fact: str) -> bool:
    """Whether the answer mentions the fact at least once without denying it."""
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
    """The cheapest kind of grader that fits one of the README's eight outputs."""
    return GRADERS[output]
