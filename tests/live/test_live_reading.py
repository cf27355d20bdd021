"""Replies, the user's data, and the arithmetic of agreement."""

import random

import pytest

from grader.errors import UsageError
from grader.live.agreement import measure
from grader.live.providers import flaw_of, refused_for_length
from grader.live.replies import read_object, read_word
from grader.live.rows import read_rows

VERDICTS = "PASS", "FAIL"


@pytest.mark.parametrize(
    "reply",
    [
        *("B", " b.\n", "**B**", "(B)", "Answer B", "Answer: B", "The better answer is B."),
        *("Answer B is better.", "```\nB\n```", "B\n\nIt is right.", "<think>A</think>\nB"),
        *("A looks right. No, it is wrong.\n</think>\n\nB", "A\n</think>B"),
    ],
)
def test_a_clear_word_is_read(reply):
    assert read_word(reply, "AB") == "B"


@pytest.mark.parametrize(
    "reply",
    [
        *("", "Both", "A good answer is hard to find.", "A or B", "Answer A is wrong.", "Not A"),
        *("A\nB", "Answer A: You have 30 days.", "<think>\nA", "A?", "C"),
        *("A\n</think>", "A\n</think>\n<think>\nB"),
    ],
)
def test_doubt_is_unreadable(reply):
    assert read_word(reply, "AB") is None


@pytest.mark.parametrize(
    "reply, verdict",
    [
        ('{"verdict": "PASS", "reason": "a {brace}"}', "PASS"),
        ('Sure {here}:\n```json\n{"reason": "two\nlines", "verdict": "fail"}\n```', "FAIL"),
        ('{"verdict": "PASS"} or rather {"verdict": "FAIL"}', None),
        ('{"verdict": "FAIL", "verdict": "PASS"}', None),
        ('{"verdict": "PASS" or "FAIL"}', None),
        ('{"verdict": "PASS", "reason": "cut o', None),
        ('{"verdict": true}', None),
        ("PASS", None),
        ('Reply like this: {"reason": "why", "verdict": "PASS"}', None),
    ],
)
def test_objects(reply, verdict):
    prompt = 'Reply like this: {"verdict": "PASS", "reason": "why"}'
    assert (read_object(reply, VERDICTS, prompt) or {}).get("verdict") == verdict


@pytest.mark.parametrize(
    "status, complaint, is_length",
    [
        (400, "This model's maximum context length is 8192 tokens.", True),
        (400, "{'code': 'context_length_exceeded'}", True),
        (400, "request (9000 tokens) exceeds the available context size (8192 tokens)", True),
        (413, "", True),
        (400, "max_tokens: 99999 > 8192, the maximum allowed number of output tokens", False),
        (400, "Your credit balance is too low", False),
        (429, "Too many tokens per minute", False),
    ],
)
def test_which_refusals_are_about_length(status, complaint, is_length):
    assert refused_for_length(status, complaint) is is_length


@pytest.mark.parametrize(
    "words, tokens_read, own_server, flaw",
    [
        (3500, 4096, True, "too_long"),  # more tokens than words, but just a default context
        (9000, 8192, True, "too_long"),
        (3500, 4500, True, None),
        (3500, 0, True, None),  # a server that doesn't count
        (3500, 4096, False, None),  # the providers refuse what doesn't fit
    ],
)
def test_a_shortened_prompt_shows_in_the_count(words, tokens_read, own_server, flaw):
    assert flaw_of("stop", "word " * words, tokens_read, own_server) == flaw


def rows(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    sample = {"answer": "text", "must_not": ["90 days"], "human": "PASS"}
    return read_rows(tmp_path / name, sample, {"human": list(VERDICTS)})


HEADER = "answer,must_not,human\n"


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", HEADER + '"né,\ne","[""x""]",PASS\n30,,FAIL'),
        (
            "a.CSV",
            "\ufeffMine\r\n\r\nHuman;id;Answer ;Must not\r\n"
            'pass;1;"né,\r\ne";["x"]\r\n;;;\r\nFail ;2;30;[]\r\n',
        ),
        ("a.tsv", 'answer\tmust_not\thuman\n"né,\ne"\t["x"]\tPASS\t\n30\t\tFAIL\n'),
        (
            "a.jsonl",
            '\ufeff{"answer": "né,\\ne", "must_not": ["x"], "human": "pass"}\r\n\r\n'
            '{"Answer": 30, "must_not": [], "human": "FAIL", "id": 2}',
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert rows(tmp_path, name, content) == [
        {"answer": "né,\ne", "must_not": ["x"], "human": "PASS"},
        {"answer": "30", "must_not": [], "human": "FAIL"},
    ]


BAD_FILES = [
    ("a.xlsx", "", "neither .csv nor .jsonl"),
    ("a.csv", HEADER.encode("utf-16"), "not UTF-8"),
    ("a.csv", "x" * (5 << 20), "over 4 MB"),
    ("a.csv", HEADER + "a,,PASS\n" * 2001, "over 2000 rows"),
    ("a.csv", HEADER, "has no rows"),
    ("a.csv", "answer,label\n", "needs these columns: answer, must_not, human"),
    ("a.csv", "answer," + HEADER, "two columns are called `answer`"),
    ("a.csv", HEADER + '"a\nb",,PASS\nYes, sure,,PASS', "line 4: there are too many cells"),
    ("a.csv", HEADER + '"a,,PASS\nb,,FAIL\n', "line 2: unexpected end of data. Close each quote"),
    ("a.csv", HEADER + "a,", "line 2: `human` is missing"),
    ("a.csv", HEADER + "a,,tie", "`human` is 'tie'. Use one of: PASS, FAIL"),
    ("a.csv", HEADER + "a,x; y,PASS", 'write `must_not` like this: ["90 days"]'),
    ("a.jsonl", "\n[1]", "line 2: expected one JSON object a line"),
]


@pytest.mark.parametrize("name, content, message", BAD_FILES, ids=[f[2] for f in BAD_FILES])
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(UsageError) as error:
        rows(tmp_path, name, content)
    assert message in str(error.value)


def agreement(*counts):
    cells = (True, True), (True, False), (False, True), (False, False)
    return measure(cell for cell, n in zip(cells, counts, strict=True) for _ in range(n))


def test_kappa():
    always_pass = agreement(17, 0, 3, 0)
    assert (always_pass.raw, always_pass.kappa) == (0.85, 0)
    assert agreement(8, 2, 2, 8).kappa == 0.6  # (0.8 - 0.5) / 0.5, with no dust below the bar
    assert agreement(0, 5, 5, 0).kappa == -1
    assert agreement(9, 0, 0, 0).kappa is agreement(0, 0, 0, 0).kappa is None


def test_kappa_is_the_textbook_formula_and_lies_in_its_interval():
    draw = random.Random(1)
    for _ in range(10):
        a, b, c, d = counts = [draw.randint(1, 12) for _ in range(4)]
        n, found = sum(counts), agreement(*counts)
        chance = ((a + b) * (a + c) + (c + d) * (b + d)) / n**2
        assert found.kappa == pytest.approx(((a + d) / n - chance) / (1 - chance))
        assert -1 < found.interval[0] < found.kappa < found.interval[1] < 1


def test_the_interval():
    # With many answers it is the usual one: 0.6 ± 1.96 * sqrt(0.8 * 0.2 / 1000) / 0.5.
    assert agreement(400, 100, 100, 400).interval == pytest.approx((0.5504, 0.6496), abs=0.005)
    low, high = agreement(8, 0, 0, 7).interval
    assert 0.5 < low < 0.8 and high == 1
