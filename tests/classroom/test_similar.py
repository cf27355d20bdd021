"""Which pairs `grade class --similar` lists, and which it leaves alone."""

import re
import sys
from pathlib import Path

import nbformat
import pytest

from grader.classroom.grading.grade import ClassOptions, grade_class
from grader.course import load_exercise
from grader.errors import UsageError
from grader.report.code import Listing, listings
from grader.submission.reading import read_submission

similar = pytest.importorskip("grader.classroom.analysis.similar")

ROOT = Path(__file__).parents[2]
HELPER = """\
def tally(records, width):
    bins = {}
    for record in sorted(records, key=lambda each: each[0]):
        low = record[0] // width * width
        if low not in bins:
            bins[low] = [0, 0.0]
        bins[low][0] += 1
        bins[low][1] += record[1] * (2 if record[2] else 1)
    return [(low, count, round(mass / count, 2)) for low, (count, mass) in bins.items()]
"""
ANSWER = """\
def total(xs):
    pending, result = list(xs), 0
    while len(pending) > 1:
        left, right = pending.pop(), pending.pop(0)
        if isinstance(left, bool) or isinstance(right, bool):
            raise TypeError("not a number")
        result = result + max(left, right) + min(left, right)
    return result + (pending[0] if pending else 0)
"""
ORIGINAL = f"{HELPER}\n\n{ANSWER}"


def disguised(source):
    """With other names, comments, docstrings, quotes and layout."""
    for name in ("records", "record", "bins", "low", "tally", "pending", "result", "left"):
        source = re.sub(rf"\b{name}\b", f"my_{name[::-1]}", source)
    source = source.replace("):\n    my_", '):\n    """All my\n    own work."""\n    my_')
    return source.replace(":\n", ":  # so\n\n").replace('"not a number"', "'no'")


def pairs(given="", **sources):
    code = {author: (Listing("total.py", source),) for author, source in sources.items()}
    return similar.similar_pairs(code, [Listing("", given)])


def authors(found):
    return [(pair.first.author, pair.second.author) for pair in found]


def test_names_comments_and_order_do_not_hide_a_copy():
    copy = disguised(f"{ANSWER}\n{HELPER}")
    other = (ROOT / "solutions/judge_trust/reference.py").read_text()
    assert authors(pairs(ada=ORIGINAL, bob=other, cy=copy)) == [("ada", "cy")]


def test_only_the_shared_lines_are_marked():
    own = "\n\nclass Unrelated:\n    sizes = {n: n ** 3 for n in range(9)}\n"
    (pair,) = pairs(ada=own + ORIGINAL, bob=ORIGINAL.replace("\n", "\r\n"))
    shared = {*range(1, 10), *range(12, 20)}
    assert pair.second.lines == [shared]
    assert pair.first.lines == [{line + 4 for line in shared}]


def test_a_copy_is_found_inside_longer_work_and_in_work_that_does_not_parse():
    padding = (ROOT / "solutions/calibrated_judge/reference.py").read_text()
    assert len(pairs(ada=ORIGINAL, bob=padding + ORIGINAL + "def (")) == 1


def test_short_answers_and_empty_files_are_not_listed():
    short = "def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n    return n\n"
    assert pairs(ada=short, bob=short, cy="", dee="") == []


def test_what_was_handed_out_is_not_listed():
    assert pairs(given=ORIGINAL, ada=ORIGINAL, bob=disguised(ORIGINAL)) == []


@pytest.mark.parametrize(("students", "listed"), [(5, 10), (6, 0)])
def test_what_many_wrote_is_common(students, listed):
    assert len(pairs(**{f"s{number}": ORIGINAL for number in range(students)})) == listed


def test_the_bundled_right_answers_are_not_accused_of_copying_each_other():
    compared = 0
    for folder in ROOT.glob("solutions/*/accepted"):
        exercise = load_exercise(ROOT / "exercises" / folder.parent.name)
        paths = [exercise.reference, *exercise.accepted]
        code = {path.stem: tuple(listings(read_submission(exercise, path))) for path in paths}
        assert similar.similar_pairs(code, similar.handed_out(exercise)) == []
        compared += len(code) - 1
    assert compared >= 8


def test_a_class(room):
    def hand_in(student, name, text):
        room.write(f"class/{student}/{name}", text)

    cells = [nbformat.v4.new_code_cell(disguised(part)) for part in (HELPER, ANSWER)]
    hand_in("ada", "total.py", f"# </pre><script>\n{ORIGINAL}")
    hand_in("bob", "total.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    provided = (ROOT / "solutions/judge_calibration/reference.py").read_text()
    room.write("course/exercises/total/README.md", f"Use:\n\n```python\n{provided}```\n")
    hand_in("cy", "total.py", provided + room.RIGHT)
    hand_in("dee", "total.py", provided + room.FIRST_ONLY)

    assert "imilar" not in room.grade().replace(str(room.root), "")
    before = (room.out / "grades.csv").read_bytes()
    assert not (room.out / "similar.html").exists()
    assert "1 pair" in room.grade("--similar")
    assert (room.out / "grades.csv").read_bytes() == before
    page = (room.out / "similar.html").read_text()
    assert re.findall(r"#student=(\w+)", page) == ["ada", "bob"]
    assert re.findall("<figcaption>(.*?)<", page) == ["total.py", "cell 1", "cell 2"]
    assert "<script>" not in page
    assert "imilar" not in (room.out / "feedback/ada.html").read_text()


def test_without_the_extra_nothing_is_graded(room, monkeypatch):
    monkeypatch.setitem(sys.modules, "copydetect", None)
    room.hand_in(ada=room.RIGHT)
    options = ClassOptions(room.root / "class", room.out, similar=True)
    with pytest.raises(UsageError, match=r"--similar needs copydetect.*similar"):
        grade_class(load_exercise(room.exercise), options)
    assert not room.out.exists()
