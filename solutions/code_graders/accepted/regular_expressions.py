"""Searches padded strings instead of walking lists of words."""

import re

from provided import clauses


def padded(text):
    return " " + re.sub(r"\s+", " ", text.casefold()).strip() + " "


def exact_match(output, expected):
    return padded(output) == padded(expected)


def states_fact(answer, fact):
    cuts = (padded(clause).partition(padded(fact)) for clause in clauses(answer))
    return any(
        mention and not re.search(r"( no| not| never|n't) ", before + " ")
        for before, mention, _ in cuts
    )


def choose_grader(output):
    if output in ("ticket_label", "order_number"):
        return "exact"
    if output in ("sql_query", "json_reply"):
        return "programmatic"
    return "rubric" if output in ("apology", "handover_note") else "llm_judge"
