"""Several markers, hidden names, published marks and students' requests."""

import re

import pytest
from support.essays import HOSTILE, declare_essay
from support.serving import offer

pytestmark = pytest.mark.slow

ESSAY, REVIEW = "visible/rubric/test_essay", "/staff/total/review/"
STUDENTS = "ada", "bob", "cy", "dee"


@pytest.fixture
def served(room, serve):
    declare_essay(room)
    served = serve("markers: [Marker One, marker two]")
    for number, who in enumerate(STUDENTS):
        files = {
            f"{who}.py": room.RIGHT,
            "why.md": f"Essay {number}.",
            f"{who}_adams.pdf": "%PDF\0",
        }
        served.upload(who, **files)
    assert set(served.grades("final_status").values()) == {"unmarked"}
    return served


def students_of(marker):
    return marker.post(f"{REVIEW}marks", json=[]).json["sheet"]["students"]


def mark(marker, student, points):
    edit = {"student": student["key"], "item": ESSAY, "points": points, "comment": "Fine."}
    edit |= {"over": student["marks"][ESSAY], "work": student["work"]}
    return marker.post(f"{REVIEW}marks", json=[edit]).json["refusals"][0]


def test_the_class_is_split_and_each_mark_says_who_gave_it(served):
    one, two = served.browser("Marker One"), served.browser("Marker Two")
    shares = [[it["key"] for it in students_of(each) if it["is_mine"]] for each in (one, two)]
    assert sorted(shares[0] + shares[1]) == list(STUDENTS) and len(shares[0]) == 2
    ada, bob, *_ = students_of(one)
    assert mark(one, ada, "4") is None and mark(two, bob, "1") is None
    assert mark(two, ada, "2")["is_conflict"]
    assert [each["markers"] for each in students_of(two)[:2]] == [
        {ESSAY: "Marker One"},
        {ESSAY: "Marker Two"},
    ]
    path = served.folder / "marks.csv"
    assert path.read_text("utf-8-sig").splitlines() == [
        "student,item,points,comment,marked_by",
        "ada,Essay,4,Fine.,Marker One",
        "bob,Essay,1,Fine.,Marker Two",
    ]
    served.room.wait_for(lambda: "ada,8,8" in (served.folder / "grades.csv").read_text("utf-8"))
    path.write_text(path.read_text("utf-8").replace("Essay,4", "Essay,3"), "utf-8")
    assert students_of(two)[0]["markers"] == {}  # it is no longer the mark that they gave


def test_a_marker_meets_no_name_while_names_are_hidden(served):
    offer(served.room, "anonymous: yes\npublished: yes")
    ada = served.browser("ada")
    item = re.search(r'option value="(\w+)"', ada.get("/exercises/total/marks").text)[1]
    ada.post("/exercises/total/marks", data={"item": item, "reason": "Please."})
    marker, shown = served.browser("Marker One"), []
    for student in students_of(marker):
        whose = {"student": student["key"], "work": student["work"]}
        work = marker.get(f"{REVIEW}work", query_string=whose | {"item": ESSAY}).text
        file = marker.get(f"{REVIEW}attachment", query_string=whose | {"path": "file 1.pdf"})
        assert file.data == b"%PDF\0"
        shown += [str(student), work, file.headers["Content-Disposition"]]
        if "Essay 1." in work:
            assert mark(marker, student, "3") is None
    shown += [marker.get(path).text for path in ("/staff/", "/staff/total/requests", REVIEW)]
    assert re.findall(r"(?i)\b(?:ada|bob|cy|dee|adams)(?:\b|_)", "\n".join(shown)) == []
    by_name = {"student": "ada", "work": student["work"], "item": ESSAY}
    assert marker.get(f"{REVIEW}work", query_string=by_name).status_code == 404
    assert marker.get("/staff/total/report").status_code == 403
    assert "Ada Adams" in served.browser("Instructor").get("/staff/total/report").text
    assert served.grades() == {"ada": "", "bob": "7", "cy": "", "dee": ""}


def test_marks_wait_until_published_and_then_a_request_gets_its_answer(served):
    ada, marker, page = (
        served.browser("ada"),
        served.browser("Marker One"),
        "/exercises/total/marks",
    )
    mark(marker, students_of(marker)[0], "2.5")
    offer(served.room, "published: 2027-02-04\nzone: UTC")
    assert ada.get(page).status_code == 404 and "Fine." not in ada.get("/exercises/total/1").text
    served.time = "2027-02-04 00:00:00"
    assert "6.5" in ada.get(page).text and "Fine." in ada.get(page).text
    item = re.search(r'value="(\w+)">Essay<', ada.get(page).text)[1]
    asks = [ada.post(page, data={"item": item, "reason": HOSTILE}) for _ in range(2)]
    assert [each.status_code for each in asks] == [303, 422]
    queue = marker.get("/staff/total/requests").text
    assert "Ada Adams: Essay" in queue and HOSTILE not in queue and "&lt;img" in queue
    answers = [
        marker.post("/staff/total/requests", data={"id": 1, "answer": answer})
        for answer in ("It stands.", "Full marks.")
    ]
    assert [each.status_code for each in answers] == [303, 422]
    assert "It stands." in ada.get(page).text
    assert "It stands." not in served.browser("bob").get(page).text
