"""What `python rewrite_prompt.py` prints. Don't edit it: grading uses the original."""

import csv
from pathlib import Path

from provided import PARTS, judge, read_prompt, scores

with Path(__file__).with_name("answers.csv").open(encoding="utf-8-sig", newline="") as file:
    CASES = list(csv.DictReader(file))


def changes(prompt: str) -> dict[int, dict[str, bool]]:
    """For each of the three changes, which of its parts the judge finds in the prompt."""
    reading = read_prompt(prompt)
    return {
        1: {"PASS or FAIL": reading.asks_for_verdict, "a critique": reading.asks_for_critique},
        2: {
            "must give 30 days": reading.needs_window,
            "must mention the receipt": reading.needs_receipt,
            "must not promise free shipping": reading.forbids_free_shipping,
        },
        3: {"ignore both length and style": reading.facts_only},
    }


def understood(prompt: str) -> str:
    """What the judge takes from the prompt, in words."""
    reading = read_prompt(prompt)
    if reading.order:
        return f'one verdict for every answer, because of "{reading.order}"'
    found = ["a scale"] if reading.asks_for_scale else []
    for parts in changes(prompt).values():
        found += [part for part, is_there in parts.items() if is_there]
    return ", ".join(found) or "nothing"


def measure(prompt: str) -> dict[str, dict[str, float | None]]:
    return scores(CASES, [judge(prompt, case["answer"]) for case in CASES])


def disagreements(prompt: str) -> dict[int, dict[str, str]]:
    """The tuning cases on which judge and label differ, by their number."""
    return {
        number: case
        for number, case in enumerate(CASES, 1)
        if case["part"] == "tuning" and judge(prompt, case["answer"]) != case["human"]
    }


def table(versions: dict[str, str], show_held_out: bool) -> str:
    lines = [
        f"{'':9}{'tuning (15)':>18}{'held out (5)':>20}",
        f"{'version':7}" + f"{'agreement':>12}{'kappa':>8}" * 2,
    ]
    for name, prompt in versions.items():
        measured = measure(prompt)
        line = f"{name:7}"
        for part in PARTS:
            is_shown = part == "tuning" or show_held_out
            cells = [f"{figure:.3f}" if is_shown else "?" for figure in measured[part].values()]
            line += f"{cells[0]:>12}{cells[1]:>8}"
        lines.append(line)
    return "\n".join(lines)


def disagreement_list(prompt: str) -> str:
    cases = disagreements(prompt).items()
    return "\n".join(f"{n:>3}  labelled {case['human']}: {case['answer']}" for n, case in cases)


def print_results(versions: dict[str, str], chosen: str) -> None:
    chosen = chosen.strip().lower()
    print("What the judge understood:")
    for name, prompt in versions.items():
        print(f"  {name}: {understood(prompt)}")
    print(f"\n{table(versions, show_held_out=chosen in versions)}\n")
    if chosen in versions:
        print(f"Tuning cases where {chosen} and the label disagree:")
        print(disagreement_list(versions[chosen]))
    else:
        print(f"The held-out figures show once CHOSEN is one of {', '.join(versions)}.")
