"""A varied class's answers to `judge_trust`, and a way to tell how many behave differently.

A grader can save work on answers that act alike, so a class of near copies would flatter it. Beside
the exercise's own solutions, these answers fill one outline with a student's independent choices.
A wrong one also has one slip.
"""

import io
import sys
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from itertools import cycle, permutations
from random import Random
from string import Template
from types import ModuleType
from unittest.mock import patch

from benchmarks.baseline import ROOT

SOLUTIONS = ROOT / "solutions/judge_trust"
PROVIDED = ROOT / "exercises/judge_trust/provided.py"

POOL_SIZE = 100
RIGHT_IN_TURN = (True, False, True, False, True)  # so any leading sample has the class's mix

OUTLINE = """\
$imports
$helpers

def share(count, total):
    return $share


def evaluate_judge(pairs):
    total = len(pairs)
    rows = []
$gather
$count
    result = {$entries}
$print_result
    $finish
"""

# What every right answer says. A slip replaces one of these.
RIGHT_PARTS = {
    "question": 'pair["question"]',
    "human": 'pair["human"]',
    "first": '"first"',
    "raw_match": "forward == human",
    "checked_match": "forward == swapped == human",
    "flip": "forward != swapped",
    "rounded": "round(count / total, 3)",
    "raw_entry": '"raw_agreement": share(raw, total)',
    "checked_entry": '"swap_checked_agreement": share(checked, total)',
    "flip_entry": '"position_flip_rate": share(flips, total)',
    "finish": "return result",
    "forward": 'pick(pair, "a", "b")',
    "swapped": 'pick(pair, "b", "a")',
}

PLAIN_PICK = """
def pick(pair, one, other):
    slot = $judge($arguments)
    return one if slot == $first else other
"""
CACHED_PICK = """
from functools import lru_cache


@lru_cache(maxsize=None)
def ask(question, first, second):
    return $judge(question, first, second)


def pick(pair, one, other):
    return one if ask($arguments) == $first else other
"""
REMEMBERING_PICK = """
verdicts = {}


def pick(pair, one, other):
    key = ($question, pair[one], pair[other])
    if key not in verdicts:
        verdicts[key] = $judge($arguments)
    if verdicts[key] == $first:
        return one
    return other
"""

FORWARD_FIRST = """\
    $loop
        forward = $forward
        swapped = $swapped
        rows.append(($human, forward, swapped))
$after_pair"""
SWAPPED_FIRST = """\
    $loop
        swapped = $swapped
        forward = $forward
        rows.append(($human, forward, swapped))
$after_pair"""
FORWARD_TWICE = """\
    $loop
        forward = $forward
        swapped = $swapped
        rows.append(($human, $forward, swapped))
$after_pair"""
TWO_PASSES = """\
    first_pass = []
    $loop
        first_pass.append((pair, $forward))
    for pair, forward in first_pass:
        swapped = $swapped
        rows.append(($human, forward, swapped))
$after_pair"""

COUNTERS = """\
    raw = checked = flips = 0
    for human, forward, swapped in rows:
        if $raw_match:
            raw += 1
        if $checked_match:
            checked += 1
        if $flip:
            flips += 1"""
SUMS = """\
    raw = sum($raw_match for human, forward, swapped in rows)
    checked = sum($checked_match for human, forward, swapped in rows)
    flips = sum($flip for human, forward, swapped in rows)"""

# Each answer takes one option for each part. An option that is listed again is more common.
CHOICES = {
    "helpers": [PLAIN_PICK, PLAIN_PICK, PLAIN_PICK, CACHED_PICK, REMEMBERING_PICK],
    "arguments": [
        "$question, pair[one], pair[other]",
        "$question, pair[one], pair[other]",
        "$question, first=pair[one], second=pair[other]",
        "question=$question, first=pair[one], second=pair[other]",
    ],
    "gather": [FORWARD_FIRST, FORWARD_FIRST, SWAPPED_FIRST, FORWARD_TWICE, TWO_PASSES],
    "loop": [
        "for pair in pairs:",
        "for pair in pairs:",
        "for index in range(len(pairs)):\n        pair = pairs[index]",
        "while pairs:\n        pair = pairs.pop()",
        "while pairs:\n        pair = pairs.pop(0)",
    ],
    "after_pair": [
        "",
        "",
        "",
        '        print(pair["question"], forward, swapped)',
        '        pair["verdict"] = forward if forward == swapped else "tie"',
    ],
    "count": [COUNTERS, SUMS],
    "share": ["$rounded", "$rounded", "$rounded if count else 0"],
    "entries": [
        ", ".join(order) for order in permutations(["$raw_entry", "$checked_entry", "$flip_entry"])
    ],
    "print_result": ["", "", "", "    print(result)", '    print(f"{total} pairs, {flips} flips")'],
}
IMPORTS = [
    {"imports": "from provided import judge", "judge": "judge"},
    {"imports": "import provided", "judge": "provided.judge"},
]

# Slips that break every call cost pytest the most, so they are spread evenly: every third one.
SLIPS = [
    {"checked_match": "human in (forward, swapped)"},  # a tie counts as a match
    {"finish": "print(result)"},  # returns None
    {"rounded": "round(count / total, 2)"},
    {"flip": "forward == swapped"},
    {"human": 'pair["label"]'},  # KeyError
    {"checked_entry": '"swap_checked_agreement": share(checked, total - flips)'},  # may divide by 0
    {"first": '"First"'},
    {"flip_entry": '"flip_rate": share(flips, total)'},
    {"raw_match": "swapped == human"},
    {"rounded": "round(100 * count / total, 3)"},
    {"question": "pair.question"},  # AttributeError
    {"swapped": 'pick(pair, "a", "b")'},  # the second run isn't swapped
    {"rounded": "int(count / total * 1000) / 1000"},
    {"finish": "return tuple(result.values())"},
    {"checked_match": "forward == swapped"},  # consistency counts as agreement
]

PROBES = [
    [{"question": "Q1", "a": "Thirty days, from delivery.", "b": "A year.", "human": "a"}],
    [
        {"question": "Q2", "a": "Two years.", "b": "Ten years.", "human": "a"},
        {"question": "Q3", "a": "No.", "b": "We ship everywhere.", "human": "a"},
        {"question": "Q4", "a": "Maybe.", "b": "It is free over $50.", "human": "b"},
    ],
    [
        {"question": "Q5", "a": "At ten.", "b": "At six.", "human": "b"},
        {"question": "Q5", "a": "At ten.", "b": "At six.", "human": "b"},
    ],
]


@dataclass(frozen=True)
class Answer:
    source: str
    right: bool


def make_answers() -> list[Answer]:
    """The same answers every time, with three in every five right."""
    random = Random(0)
    right_files = [SOLUTIONS / "reference.py", *sorted(SOLUTIONS.glob("accepted/*.py"))]
    wrong_files = sorted(SOLUTIONS.glob("mistakes/*.py"))
    slips = cycle(SLIPS)
    answers = []
    for number in range(POOL_SIZE):
        right = RIGHT_IN_TURN[number % len(RIGHT_IN_TURN)]
        files = right_files if right else wrong_files
        # The exercise's own solutions are spread evenly too.
        takes_file = number % 25 == 0 if right else number % 10 == 1
        if takes_file and files:
            source = files.pop(0).read_text()
        else:
            source = write_answer(random, slip={} if right else next(slips))
        answers.append(Answer(source, right))
    return answers


def write_answer(random: Random, slip: dict[str, str]) -> str:
    """Fill the outline with one student's choices."""
    choices = {part: random.choice(options) for part, options in CHOICES.items()}
    parts = RIGHT_PARTS | random.choice(IMPORTS) | choices | slip
    source = OUTLINE
    while "$" in source:  # parts hold other parts
        source = Template(source).substitute(parts)
    return source


def count_behaviours(answers: list[Answer]) -> int:
    """How many of the answers can be told apart by running them, without reading them."""
    behaviours = set()
    for answer in answers:
        behaviour = tuple(observe(answer.source, pairs) for pairs in PROBES)
        behaviours.add(behaviour)
    return len(behaviours)


def observe(source: str, pairs: list[dict[str, str]]) -> str:
    """Run an answer in this process: its judge calls, prints, outcome and argument afterwards."""
    provided = ModuleType("provided")
    exec(PROVIDED.read_text(), vars(provided))
    real_judge = provided.judge
    calls = []

    def judge(*args: str, **kwargs: str) -> str:
        calls.append((args, kwargs))
        return real_judge(*args, **kwargs)

    provided.judge = judge
    solution = ModuleType("solution")
    argument = deepcopy(pairs)
    printed = io.StringIO()
    with patch.dict(sys.modules, provided=provided), redirect_stdout(printed):
        exec(source, vars(solution))
        solution.judge = judge  # as in grading, it replaces a pasted copy
        try:
            outcome = solution.evaluate_judge(argument)
        except Exception as error:
            outcome = error
    return repr((calls, printed.getvalue(), outcome, argument))
