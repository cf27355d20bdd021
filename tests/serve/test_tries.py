"""Tries are fair, and the class folder has the hand-in that counts."""

import io
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from support.commands import run_here
from support.serving import ROSTER, SMALL_ONLY, UNREADABLE, serving_here

from grader.classroom.storage import served as served_state

LATE = "due: 2027-02-03 23:59\nzone: UTC\npenalty: 1 point per day\n"


def score(receipt):
    return receipt["report"]["score"]


@pytest.mark.slow
def test_what_costs_a_try_and_what_counts(room, serve):
    served = serve("tries: 2")
    assert served.hand_in("ada", UNREADABLE)["remarks"][-1] == "Tries left: 2 of 2."
    assert score(served.hand_in("ada", room.RIGHT)) == 4
    again = served.send("ada", room.RIGHT, "total (1).py")
    assert (again.status_code, again.json["number"]) == (200, 2)
    for name, content in [("total.docx", "x"), ("total.py", b"\xff\xfe#\0"), ("a.ipynb", "{")]:
        refused = served.send("ada", content, name)
        assert refused.status_code == 422 and "no try was spent" in refused.text
    assert score(served.hand_in("ada", room.FIRST_ONLY)) == 2
    assert "You have no tries left." in served.send("ada", SMALL_ONLY).text
    assert served.grades()["ada"] == "2"
    assert score(served.hand_in("ada", room.RIGHT)) == 4  # going back to earlier work is free
    assert "It doesn't count" in served.hand_in("ada", UNREADABLE)["remarks"][1]
    assert served.grades() == {"ada": "4", "bob": "", "cy": "", "dee": ""}


@pytest.mark.slow
def test_a_further_file_that_does_not_parse_is_free_only_if_nothing_works(serve):
    served, broken = serve("tries: 1"), {"adding.py": "def add(xs) return 0"}
    nothing = served.upload("ada", **{"total.py": "from adding import add as total"}, **broken)
    assert nothing["remarks"][-1] == "Tries left: 1 of 1."
    assert not any(check["hidden"] for check in nothing["report"]["checks"])
    works = served.upload("ada", **{"total.py": "import adding\ntotal = sum"}, **broken)
    assert (score(works), works["remarks"]) == (4, ["Tries left: 0 of 1."])


@pytest.mark.slow
def test_many_at_once_cannot_beat_the_limit(room, serve):
    served = serve("tries: 2")
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda n: served.send("ada", f"{room.RIGHT}# {n}"), range(12)))
    assert sorted(answer.status_code for answer in answers) == [201] * 2 + [422] * 10


@pytest.mark.slow
def test_the_time_of_arrival_counts_however_long_the_queue(room, serve):
    room.write("out/total/late.yaml", LATE + "extensions: {dee: 1 day}")
    served = serve("closes: 2027-02-04\nzone: UTC")
    room.gate.mkdir()
    served.time = "2027-02-03 23:59:59"
    served.send("ada", room.HELD)
    room.wait_for(lambda: served.api("ada", "/1").json["place"] == 0)
    assert served.send("bob", room.RIGHT).json["place"] == 1
    served.time = "2027-02-04 00:00:00"
    assert served.send("cy", room.RIGHT).json["place"] == 2
    served.time = "2027-02-05 00:00:00"
    assert "closed on Thu 4 Feb" in served.send("cy", SMALL_ONLY).text
    assert served.send("dee", room.RIGHT).status_code == 201
    room.gate.rmdir()
    assert served.grades() == {"ada": "4", "bob": "4", "cy": "3", "dee": "3"}
    assert "Up to 1 of 4 points" in " ".join(served.receipt("cy", 1)["remarks"])


@pytest.mark.slow
def test_the_best_is_chosen_again_after_an_extension(room, serve):
    room.write("out/total/late.yaml", LATE)
    served = serve("counts: best")
    served.hand_in("ada", SMALL_ONLY)
    served.hand_in("ada", room.FIRST_ONLY)
    served.time = "2027-02-05 12:00:00"
    served.hand_in("ada", room.RIGHT)
    assert served.grades()["ada"] == "3"
    room.write("out/total/late.yaml", LATE + "extensions: {Ada Adams: 2 days}")
    assert served.grades()["ada"] == "4"


@pytest.mark.slow
def test_a_new_hidden_case_regrades_everyone_and_spends_no_try(room, serve):
    served = serve("tries: 2")
    fails_later = "def total(xs): return sum(map(abs, xs))\n"
    assert [
        score(served.hand_in(*each)) for each in [("ada", room.RIGHT), ("bob", fails_later)]
    ] == [4, 4]
    hidden = room.root / "course/hidden_tests/total/cases.yaml"
    hidden.write_text(hidden.read_text() + "- {name: Negative, input: {xs: [-1]}, expect: -1}\n")
    receipt = served.hand_in("bob", fails_later)
    assert (score(receipt), receipt["report"]["max_score"]) == (4, 5)
    assert receipt["remarks"] == ["Tries left: 1 of 2."]
    assert served.grades() == {"ada": "5", "bob": "4", "cy": "", "dee": ""}


@pytest.mark.slow
@pytest.mark.parametrize("slip", ["- {name: Wrong, input: {xs: [31337]}, expect: 0}", "- {name: ["])
def test_a_broken_exercise_costs_no_try_and_no_earlier_result(room, serve, monkeypatch, slip):
    served = serve("tries: 1")
    served.hand_in("ada", room.RIGHT)
    hidden = room.root / "course/hidden_tests/total/cases.yaml"
    good = hidden.read_text()
    hidden.write_text(good + slip)
    receipt = served.hand_in("bob", SMALL_ONLY)
    assert (receipt["state"], receipt["report"]) == ("not_graded", None)
    assert receipt["remarks"][-1] == "Tries left: 1 of 1." and "31337" not in str(receipt)
    assert score(served.receipt("ada", 1)) == 4 and "total can't be graded" in served.problems()
    with monkeypatch.context() as patch:
        patch.setattr(served_state, "PATIENCE_SECONDS", 0.2)
        code, said = run_here("gradebook", served.out, "--out", room.root / "book")
        assert code == 2 and "are behind" in said
    hidden.write_text(good)
    assert served.grades() == {"ada": "4", "bob": "3", "cy": "", "dee": ""}
    assert served.receipt("bob", 1)["remarks"][-1] == "Tries left: 1 of 1."


@pytest.mark.slow
def test_a_fault_in_one_grading_is_no_zero_and_no_try(room, serve):
    served = serve("tries: 1")
    receipt = served.hand_in("ada", room.KILLER)
    assert receipt["state"] == "not_graded" and receipt["remarks"][-1] == "Tries left: 1 of 1."
    assert served.grades()["ada"] == "" and "have no score: 1" in served.problems()


@pytest.mark.slow
def test_endless_loops_wait_for_everyone_else(room, serve):
    served = serve()
    room.gate.mkdir()
    served.send("ada", room.HELD)
    served.send("bob", "def total(xs):\n    while True: pass\n")
    served.send("cy", room.HELD + "# Cy's")
    room.gate.rmdir()
    assert score(served.receipt("cy", 1)) == 4
    assert served.api("bob", "/1").json["state"] == "waiting"
    checks = served.receipt("bob", 1)["report"]["checks"]
    assert [check["verdict"] for check in checks] == ["timeout", "timeout", "skipped", "skipped"]


@pytest.mark.slow
def test_right_work_that_is_slow_gets_its_points(room, serve):
    slow = "import time\ndef total(xs):\n    end = time.process_time() + 0.4 * (xs == [])\n"
    slow += "    while time.process_time() < end: pass\n    return sum(xs)\n"
    assert score(serve().hand_in("ada", slow)) == 4


@pytest.mark.slow
def test_the_roster_changes_during_the_term(room, serve):
    served = serve()
    link, browser = served.link("ada"), served.browser("ada")
    served.hand_in("ada", room.RIGHT)
    room.write("out/total/marks.csv", "student,item,points,comment\nAda Adams,total,3,\n")
    room.write("out/total/late.yaml", LATE + "extensions: {ada@example.edu: 1 day}")
    assert served.grades()["ada"] == "3"
    room.write("roster.csv", "student,name\nbob,Bob Brown\neve,Eve East\n")
    assert browser.get("/exercises/").status_code == 401
    served.hand_in("eve", SMALL_ONLY)
    assert served.grades() == {"bob": "", "eve": "3"} and "has lost ada" in served.problems()
    room.write("roster.csv", "nonsense")
    assert served.api("eve").status_code == 200 and "has no header" in served.problems()
    room.write("roster.csv", ROSTER)
    assert browser.get("/exercises/total/1").status_code == 200 and served.link("ada") == link
    assert served.grades()["ada"] == "3"


@pytest.mark.slow
def test_the_gradebook_and_canvas_get_what_was_just_handed_in(room, serve):
    roster = "Student,ID,SIS User ID,SIS Login ID,Section,Total (11)\nPoints Possible,,,,,8\n"
    served = serve(roster=roster + '"Adams, Ada",1,,,A,\n"Brown, Bob",2,,,A,EX\n')
    served.send("adamsada_1", SMALL_ONLY)
    assert run_here("gradebook", served.out, "--out", room.root / "book").code == 0
    for folder in (room.root / "book", served.folder):
        lines = (folder / "canvas_import.csv").read_text("utf-8").splitlines()
        assert lines[2:] == ['"Adams, Ada",1,,,A,6', '"Brown, Bob",2,,,A,EX']
    room.hand_in(ada=room.RIGHT)
    code, said = run_here("class", room.exercise, room.root / "class", "--out", served.folder)
    assert code == 2 and "`grade serve` grades and regrades" in said


@pytest.mark.slow
def test_several_files_count_together_and_come_back_as_they_were(serve):
    served = serve()
    files = {"total.py": "from adding import add as total\n", "adding.py": "add = sum\r\n"}
    assert score(served.upload("ada", **files)) == 4
    sent = served.browser("ada").get("/exercises/total/1/files").data
    with zipfile.ZipFile(io.BytesIO(sent)) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == files
    assert score(served.hand_in("bob", sent, "work.zip")) == 4


@pytest.mark.slow
def test_it_starts_again_and_takes_hand_ins_while_an_exercise_is_broken(room):
    with serving_here(room, "tries: 1") as served:
        served.hand_in("ada", room.RIGHT)
    hidden = room.root / "course/hidden_tests/total/cases.yaml"
    good = hidden.read_text()
    hidden.write_text("- {name: [")
    with serving_here(room, "tries: 1") as served:
        assert served.upload("bob", **{"total.py": SMALL_ONLY})["state"] == "not_graded"
        assert served.browser("ada").get("/exercises/total/").status_code == 200
        hidden.write_text(good)
        assert served.grades() == {"ada": "4", "bob": "3", "cy": "", "dee": ""}


@pytest.mark.slow
def test_the_same_work_is_free_whatever_else_has_changed(room, serve):
    room.write("course/exercises/total/helpers.py", "add = sum\n")
    served, source = serve("tries: 1"), "from helpers import add as total\n"
    served.hand_in("ada", source)
    room.write("course/exercises/total/helpers.py", "add = sum  # edited\n")
    assert served.send("ada", source).status_code == 200
    code = nbformat.v4.new_code_cell(room.RIGHT)
    for number, text in enumerate(["Draft", "Final"], 1):
        cells = [nbformat.v4.new_markdown_cell(text), code]
        notebook = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
        assert served.hand_in("bob", notebook, "total.ipynb")["number"] == number
    assert "Final" in served.browser("bob").get("/exercises/total/2/files").text


@pytest.mark.slow
def test_another_exercises_file_is_refused(room, serve):
    shutil.copytree(room.exercise, room.exercise.with_name("mean"))
    served = serve()
    room.write("course/serve.yaml", "total:\nmean:\n")
    assert "only work for other exercises" in served.send("ada", room.RIGHT, "mean.py").text


@pytest.mark.slow
def test_hidden_extra_credit_does_not_pass_for_a_required_check(room, serve):
    hidden = room.root / "course/hidden_tests/total/cases.yaml"
    hidden.write_text(
        hidden.read_text() + "- {name: More, extra: true, input: {xs: [1]}, expect: 1}"
    )
    report = serve("hidden: score").hand_in("ada", SMALL_ONLY)["report"]
    assert (report["score"], report["max_score"], report["passed"]) == (4, 4, False)
