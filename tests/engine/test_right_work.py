"""Right work must not lose marks."""

import json
from pathlib import Path

import pytest

from grader import UsageError, grade
from grader.report.json import to_json

ROOT = Path(__file__).parents[2]
JUDGE_TRUST = ROOT / "exercises/judge_trust"
RIGHT = "def total(xs):\n    return sum(xs)\n"


@pytest.mark.parametrize(
    "returned, expected",
    [
        ("np.int64(6)", "6"),
        ("[np.float64(0.5), {'k': np.bool_(True), np.str_('s'): 1}]", "[0.5, {k: true, s: 1}]"),
        ("[Counter('aab'), defaultdict(list, a=[1])]", "[{a: 2, b: 1}, {a: [1]}]"),
        ("{'p': namedtuple('P', 'x y')(1, 2)}", "{p: !py '(1, 2)'}"),
        ("{'m': [0.1 + 0.2]}", "{m: [0.3]}"),
        ("[float('inf'), float('nan'), True, 1.0]", "[.inf, .nan, 1, 1]"),
        ("{(1, 2): '\\ud800'}", "!py '{(1, 2): \"\\ud800\"}'"),
        ("['no', 'on', '2026-01-01', '12:30', 1000, 10]", "[no, on, 2026-01-01, 12:30, 1e3, 010]"),
    ],
)
def test_values_count_as_their_plain_selves(course, returned, expected):
    course.only(f"- name: It\n  input: {{xs: []}}\n  expect: {expected}")
    imports = "import numpy as np\n" * ("np." in returned) + "from collections import *\n"
    assert course.verdicts(f"{imports}def total(xs): return {returned}") == ["passed"]


@pytest.mark.parametrize("value", ["10**5000", "float('inf')", "'\\ud800'", "{(1, 2): 3}"])
def test_odd_values_get_an_ordinary_verdict_and_valid_json(course, value):
    report = course.grade(f"def total(xs): return {value}")
    document = json.loads(to_json(report), parse_constant=pytest.fail)
    assert [check["verdict"] for check in document["checks"]] == ["failed"] * 3


def test_prints_of_every_kind_are_harmless_and_shown(course):
    report = course.grade("""
        import os, sys
        def total(xs):
            print("one"); sys.stdout.buffer.write(b"two"); os.write(1, b"\\xfe")
            return sum(xs) if len(xs) > 1 else 0
    """)
    assert [check.verdict for check in report.checks] == ["passed", "failed", "passed"]
    assert report.checks[1].detail.printed == "one\ntwo\ufffd"


@pytest.mark.parametrize("flood", ["print('x' * 50_000_000)", "os.write(1, b'x' * 50_000_000)"])
def test_a_flood_of_prints_is_cut(course, flood):
    report = course.grade(f"import os\ndef total(xs):\n    {flood}\n    return 6")
    assert report.checks[0].verdict == "passed"
    assert report.checks[1].detail.printed.endswith("(the rest was cut)")


@pytest.mark.parametrize("line", ["input()", "exit()", "1 / 0", "raise KeyboardInterrupt"])
def test_a_try_out_line_gets_a_note(course, line):
    report = course.grade(f"def total(xs):\n    return add(xs)\n{line}\nadd = sum\n")
    assert report.passed
    [note] = report.notes
    assert "line 3" in note and line in note


@pytest.mark.parametrize("name", ["random.py", "my file (2).py", "json.py"])
def test_names_do_not_matter(course, name):
    source = "import random\nargs = result = json = sys = os = 1\nrandom.random()\n" + RIGHT
    report = course.grade(source.replace("xs", "renamed"), name)
    assert report.passed and not report.notes


def test_the_standard_library_works(course):
    report = course.grade("""
        from __future__ import annotations
        import asyncio, functools, logging, mimetypes, os, pickle, shutil, sqlite3, ssl, tempfile
        import getpass, hashlib, platform, statistics, uuid, zoneinfo
        from concurrent.futures import ThreadPoolExecutor
        from dataclasses import dataclass

        @dataclass
        class Sum:
            value: Unknown

        @functools.cache
        def same(x): return x

        def total(xs):
            logging.warning("adding %s", uuid.uuid4())
            mimetypes.guess_type("a.txt"), os.cpu_count(), platform.system()
            with tempfile.TemporaryDirectory() as folder, sqlite3.connect(f"{folder}/db") as db:
                db.execute("create table t (x)")
                shutil.copy(__file__, folder)
            asyncio.run(asyncio.sleep(0))
            with ThreadPoolExecutor(8) as pool:
                return pickle.loads(pickle.dumps(Sum(sum(pool.map(same, xs))))).value
    """)
    assert [check.message for check in report.checks] == ["", "", ""]
    assert report.passed and not report.notes


@pytest.mark.parametrize(
    "saved",
    [
        RIGHT.encode("utf-8-sig"),
        RIGHT.replace("\n", "\r\n").encode(),
        RIGHT.replace("    ", "\t").encode(),
        f"# coding: latin-1\n# café\n{RIGHT}".encode("latin-1"),
    ],
)
def test_files_as_editors_save_them(course, saved):
    assert course.grade(saved).passed


@pytest.mark.parametrize(
    "saved",
    [
        RIGHT.encode("utf-16"),
        f"{RIGHT}s = 'é'".encode("cp1252"),
        f"s = 'é'\n{RIGHT}".encode("cp1252"),
    ],
)
def test_bytes_that_python_refuses_name_the_encoding(course, saved):
    with pytest.raises(UsageError, match=r"answer\.py is not UTF-8"):
        course.grade(saved)


@pytest.mark.parametrize(
    "use",
    ["getattr(xs, 'sort')()", "eval('sorted')(xs)", "__import__('heapq')", "exec('xs.sort()')"],
)
def test_a_forbidden_name_is_seen_in_a_text_that_reaches_it(course, use):
    course.configure("forbid: [sorted, .sort, heapq]")
    assert course.grade(f"def total(xs):\n    print({use!r})\n    return sum(xs)").passed
    assert "forbids" in course.grade(f"def total(xs):\n    {use}\n    return sum(xs)").notes[0]


def test_state_and_changed_arguments_stay_in_their_check(course):
    report = course.grade("""
        seen = []
        def total(xs):
            seen.extend(xs)
            xs.clear()
            return sum(seen) if len(seen) != 3 else 0
    """)
    assert [check.verdict for check in report.checks] == ["failed", "passed", "passed"]
    assert report.checks[0].detail.steps[0].call == "total([1, 2, 3])"


def test_hashing_and_random_are_seeded(course):
    source = "import random\ndef total(xs): return [random.random(), hash('a')]"
    first, second = (course.grade(source).checks[0].detail.actual for _ in range(2))
    assert first == second


def test_helpers_and_data_come_along(course):
    course.configure("data: [tables]")
    course.visible("tables/zero.txt", "0")
    course.write("handed_in/adding/__init__.py", "from other import add")
    course.write(
        "handed_in/other.py", "add = lambda xs: sum(xs, int(open('tables/zero.txt').read()))"
    )
    assert course.grade("from adding import add as total", "total.py").passed


EVALUATE = """
def evaluate_judge(pairs{extra}):
    runs = [(p["human"], {ask}(p["question"], p["a"], p["b"]) == "first",
             {ask}(question=p["question"], second=p["a"], first=p["b"]) == "second") for p in pairs]
    share = lambda hits: round(sum(hits) / len(pairs), 3)
    return dict(
        raw_agreement=share(one == (human == "a") for human, one, _ in runs),
        swap_checked_agreement=share(one == two == (human == "a") for human, one, two in runs),
        position_flip_rate=share(one != two for _, one, two in runs),
    )
"""
PASTED = """
def judge(question, first, second):
    "A docstring of its own."
    if len(second) > 1.2 * len(first):
        return "second"
    if len(first) > 1.2 * len(second):
        return "first"
    return "first"
"""
TRY_OUT = "print(evaluate_judge([dict(question='q', a='x', b='y', human='a')]))"


@pytest.mark.slow
@pytest.mark.parametrize(
    "before, extra, ask, after",
    [
        ("import json, math, re", "", "judge", PASTED + TRY_OUT),
        ("import provided", "", "provided.judge", ""),
        (PASTED, ", judge=judge", "judge", ""),
        (f"{PASTED}import functools\ncached = functools.cache(judge)", "", "cached", ""),
    ],
    ids=["the source's form", "through provided", "a default argument", "a cache"],
)
def test_every_route_to_the_judge(tmp_path, before, extra, ask, after):
    (file := tmp_path / "a.py").write_text(before + EVALUATE.format(extra=extra, ask=ask) + after)
    report = grade(JUDGE_TRUST, file)
    assert (report.score, report.notes) == (report.max_score, [])


def test_an_edited_judge_is_replaced_with_a_note(tmp_path):
    source = EVALUATE.format(extra="", ask="judge") + PASTED.replace("1.2", "9")
    (file := tmp_path / "a.py").write_text(source)
    report = grade(JUDGE_TRUST, file)
    assert report.passed
    assert "`judge` at line 12 differs" in report.notes[0]
