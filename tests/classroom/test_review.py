"""`grade review`: its server. tests/browser has its page."""

import pytest
from support.commands import run_here
from support.essays import grade_essays, marks

from grader.classroom.review.app import review_app
from grader.classroom.review.publisher import Publisher

ESSAY = "visible/rubric/test_essay"


@pytest.fixture
def graded(room):
    return grade_essays(room)


def test_writing_the_outputs_says_who_is_still_unmarked(graded):
    graded.write("out/marks.csv", "student,item,points,comment\nada,Essay,3,\n")
    result = run_here("review", graded.out, "--write")
    assert result.code == 0 and "No final score yet for 3 students" in result.out
    assert graded.grades("final_score") == {"ada": "7", "bob": "", "cy": "", "dee": ""}


def test_only_this_page_on_this_machine_is_answered(graded):
    client = review_app(graded.out, "secret", Publisher(graded.out)).test_client()
    ada = client.post("/secret/marks", json=[]).json["sheet"]["students"][0]
    edit = {"student": "ada", "item": ESSAY, "points": "4", "comment": "", "over": {}}
    edits = [edit | {"work": ada["work"]}]
    strangers = [
        ("/marks", {}),
        ("/secre/marks", {}),
        ("/sécret/marks", {}),
        ("/secret/marks", {"Origin": "https://other.example"}),
        ("/secret/marks", {"Origin": "http://localhost:9999"}),
        ("/secret/marks", {"Origin": "null"}),
        ("/secret/marks", {"Sec-Fetch-Site": "same-site"}),
        ("/secret/marks", {"Host": "other.example"}),
    ]
    for path, headers in strangers:
        answer = client.post(path, json=edits, headers=headers)
        assert answer.status_code in (400, 403) and "ada" not in answer.text, (path, headers)
    assert client.get("/").status_code == 403
    assert client.post("/secret/marks", data="[]").status_code == 415  # as a form would send it
    assert client.post("/secret/marks", json=[{"student": 1}]).status_code == 400
    assert not (graded.out / "marks.csv").exists()

    graded.write("out/marks.csv", "student,item,points,comment\nada,Essay,5,\n")
    answer = client.post("/secret/marks", json=edits)
    assert answer.status_code == 409 and "line 2" in answer.text
    assert marks(graded) == [("ada", "Essay", "5", "")]
