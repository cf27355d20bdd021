"""Work that is left to a person, who sees it as the student made it."""

from base64 import b64encode

import pytest
from cells import code, markdown, notebook, printed

from grader.checks.properties.exhibits import MAX_CHARACTERS
from grader.course import load_exercise
from grader.local import open_grader
from grader.notebook.answers import marked_parts, parts_called
from grader.notebook.document import read_cells
from grader.submission.reading import read_submission

BEGIN, END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
PNG = b64encode(b"\x89PNG as saved").decode()
RUBRIC = """
from grader import check

@check(points=2, criterion="It gives a reason.")
def test_why(answer):
    "Why"
    return answer("Question 1")
"""


def picture(content=PNG):
    return {"output_type": "display_data", "data": {"image/png": content, "text/plain": "<Figure>"}}


def answering(*cells):
    return notebook(markdown(f"{BEGIN}\n\n**Question 1.** Why?"), *cells, markdown(f"{END}\nNext"))


def shown(check):
    return [(exhibit.form, exhibit.content) for exhibit in check.exhibits]


@pytest.fixture(autouse=True)
def _rubric(course):
    course.only()
    course.visible("rubric.py", RUBRIC)


@pytest.mark.parametrize(
    ("texts", "wanted", "found"),
    [
        ([f"{BEGIN} Q 10", "x", f"{END} {BEGIN} Q  1", "a", END], "Q 1", ["Q  1", "a"]),
        ([f"{BEGIN} Q 1.2", "x", f"{END} {BEGIN} Q 1.", "a", END], "Q 1", ["Q 1.", "a"]),
        ([f"{BEGIN} Q1", "as in Q2", f"{END} {BEGIN} Q2", "a", END], "Q2", ["Q2", "a"]),
        (["<!--begin question why-->", "a", "b", END, "x"], "why", ["a", "b"]),
        ([f"{BEGIN} Q1", "a", f"{BEGIN} Q2", "x", END], "Q1", ["Q1", "a"]),
        ([f"{BEGIN} Q1", "a"], "Q1", ["Q1", "a"]),
        (["a", "<!-- END QUESTION why -->", "x"], "why", ["a"]),
        ([f"{BEGIN} Q1 a {END} x"], "Q1", ["Q1 a"]),
        (["Q1 <!--\nBEGIN QUESTION\nname: Q1\n-->", "a"], "Q1", []),
    ],
)
def test_marks_survive_editing(texts, wanted, found):
    parts = marked_parts(read_cells("a.ipynb", notebook(*map(markdown, texts))))
    pieces = [piece for part in parts_called(tuple(parts), wanted) for piece in part.pieces]
    assert [piece.content.strip() for piece in pieces] == found


def test_a_person_sees_writing_code_and_saved_outputs_in_order(course):
    pasted = markdown("![](attachment:a.png)", attachments={"a.png": {"image/png": PNG}})
    damaged = [3, {"data": {"image/png": "?x"}}, {"text": None}]
    work = answering(
        markdown("Because *so*."), code("1 / 0", printed("4"), picture(), *damaged), pasted
    )
    [check] = course.grade(work, "a.ipynb").checks
    assert (check.verdict, check.pending_points, check.max_score) == ("pending", 2, 0)
    assert shown(check) == [
        ("markdown", "**Question 1.** Why?"),
        ("markdown", "Because *so*."),
        ("text", "1 / 0"),
        ("text", "4"),
        ("png", PNG),
        ("markdown", "![](attachment:a.png)"),
        ("png", PNG),
    ]


def test_exhibits_are_bounded_and_a_large_picture_costs_no_text(course):
    huge = b64encode(b"\x89PNG" + bytes(MAX_CHARACTERS)).decode()
    work = answering(code("1", picture(huge)), *[markdown("\x1b\ud800")] * 40)
    [check] = course.grade(work, "a.ipynb").checks
    assert len(check.exhibits) == 31 and check.exhibits[2].content == r"\x1b\ud800"
    assert "13 more pieces did not fit" in check.exhibits[-1].content


def test_two_essays_are_two_submissions_and_each_is_kept(course):
    exercise = load_exercise(course.exercise)
    works = [answering(markdown("Yes")), answering(markdown("No"))]
    works += [answering(code("1", picture())), answering(code("1"))]
    submissions = [read_submission(exercise, course.write("a.ipynb", work)) for work in works]
    assert len({submission.key for submission in submissions}) == 4
    with open_grader(exercise) as grader:
        first = grader.grade(submissions[0])
        again = grader.grade(submissions[0], earlier=first.new_records)
    assert again.scores.results == first.scores.results and not again.new_records
    assert any(record.outcome.exhibits for record in first.new_records.values())


def test_lost_marks_are_no_zero_and_verify_warns_of_them(course, command):
    [check] = course.grade(notebook(markdown("Because.")), "a.ipynb").checks
    assert check.verdict == "pending" and 'is marked as "Question 1"' in check.message
    assert "No part of the notebook is marked" in command("total", "handed_in/a.ipynb")[1]
    course.write("solutions/total/reference.ipynb", notebook("x = 1"))
    said = " ".join(command("verify", "total")[1].split())
    assert 'reference.ipynb gives a person nothing to mark for "Why"' in said


def test_the_writing_of_any_rubric_item_is_fetched(course):
    course.configure("files: essay.md")
    course.visible(
        "rubric.py",
        """
        from grader import check
        @check(criterion="Clear")
        def test_essay(files): return files["essay.md"]
        @check(criterion="Clear")
        def test_lacking(files): assert "#" in files["essay.md"], "It has no heading."
        @check(criterion="Clear")
        def test_broken(): return 1 / 0
        """,
    )
    course.write("handed_in/essay.md", "Judges drift.")
    checks = course.grade("def (").checks
    assert [check.verdict for check in checks] == ["pending"] * 3
    assert [check.exhibits[0].content for check in checks] == [
        "Judges drift.",
        "(Nothing could be fetched. It has no heading.)",
        "(Nothing could be fetched. The check failed.)",
    ]
