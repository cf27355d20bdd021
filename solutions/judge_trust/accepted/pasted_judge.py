"""One self-contained file: stock imports, the function, then a copy of the judge."""

# ruff: noqa: F401
import json
import math
import re
from datetime import date, datetime, timedelta


def evaluate_judge(pairs):
    raw = checked = flips = 0
    for pair in pairs:
        one = {"first": "a", "second": "b"}[judge(pair["question"], pair["a"], pair["b"])]
        two = {"first": "b", "second": "a"}[judge(pair["question"], pair["b"], pair["a"])]
        verdict = one if one == two else "tie"
        raw += one == pair["human"]
        checked += verdict == pair["human"]
        flips += verdict == "tie"
    return {
        "raw_agreement": round(raw / len(pairs), 3),
        "swap_checked_agreement": round(checked / len(pairs), 3),
        "position_flip_rate": round(flips / len(pairs), 3),
    }


def judge(question, first, second):
    if len(second) > 1.2 * len(first):
        return "second"
    if len(first) > 1.2 * len(second):
        return "first"
    return "first"
