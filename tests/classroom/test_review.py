"""`grade review`: its server, and its page in a real browser."""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from grader.classroom.review.app import review_app
from grader.classroom.review.publisher import Publisher
from grader.cli import main

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")

HOSTILE = "<img src=x onerror=alert(1)>"
ESSAY = "visible/rubric/test_essay"
RUBRIC = '''
from grader import check

@check(points=4, criterion="It says why.")
def test_essay(files):
    """Essay"""
    return files["why.md"]
'''


@pytest.fixture
def graded(room):
    """4 automatic points and 4 for an essay. Bob and Cy are wrong in the same way."""
    settings = "title: Total\nfunction: total\nfiles: [why.md]\n"
    room.write("course/exercises/total/exercise.yaml", settings)
    room.write("course/exercises/total/why.md", "")
    room.write("course/exercises/total/rubric.py", RUBRIC)
    codes = {
        "ada": room.RIGHT,
        "bob": room.FIRST_ONLY,
        "cy": f"{room.FIRST_ONLY}# Cy's\n",
        "dee": f"{room.RIGHT}# </pre>{HOSTILE}\n",
    }
    for name, code in codes.items():
        room.write(f"class/{name}/total.py", code)
        room.write(f"class/{name}/why.md", f"The essay of {name}. {HOSTILE}")
    room.grade()
    return room


def marks(room):
    with (room.out / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return sorted(tuple(row) for row in list(csv.reader(file))[1:])


@contextmanager
def reviewing(room):
    command = [Path(sys.executable).with_name("grade"), "review", room.out, "--no-browser"]
    with psutil.Popen(command, env=room.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            if server.poll() is None:
                server.kill()


@pytest.fixture
def open_tab():
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        mishaps = []

        def open_at(address):
            page = browser.new_page()
            page.on("pageerror", lambda error: mishaps.append(error))
            page.on("dialog", lambda dialog: mishaps.append(dialog))
            page.goto(address)
            expect(page.locator("#points")).to_be_focused(timeout=30_000)
            return page

        yield open_at
        browser.close()
        assert mishaps == []


def keys(page, typed):
    """With no wait for the server, as a quick marker types."""
    for text, key in re.findall(r"([^<]+)|<(.+?)>", typed):
        page.keyboard.type(text) if text else page.keyboard.press(key)


def settle(page, state="All saved"):
    expect(page.locator("#saving")).to_have_text(state, timeout=30_000)


def test_writing_the_outputs_says_who_is_still_unmarked(graded, capsys):
    graded.write("out/marks.csv", "student,item,points,comment\nada,Essay,3,\n")
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["review", str(graded.out), "--write"])
    assert "No final score yet for 3 students" in capsys.readouterr().out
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


@needs_chromium
@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C as a signal")
def test_marking_a_class_by_keyboard(graded, open_tab):
    shutil.rmtree(graded.root / "course")  # so nothing can be run
    with reviewing(graded) as (server, address):
        assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
        page = open_tab(address)
        expect(page.locator("#work")).to_contain_text(f"The essay of ada. {HOSTILE}")
        keys(page, "3,5<Tab>Give a reason.<Enter>2<Enter><Alt+1><Enter>1")
        expect(page.locator("#work")).to_contain_text(f"# </pre>{HOSTILE}")
        settle(page)
        keys(page, "<PageDown><ArrowUp><ArrowUp><Tab>=Add them all<Shift+Tab><Alt+S>")
        settle(page)
        expect(page.locator("#grade")).to_have_text("Raw 4, penalty 0, final 4 of 8.")
        page.reload()
        expect(page.locator("#comment")).to_have_value("=Add them all")
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    assert marks(graded) == [
        ("ada", "Essay", "3.5", "Give a reason."),
        ("bob", "Essay", "2", ""),
        ("bob", "total", "", "'=Add them all"),
        ("cy", "Essay", "3.5", "Give a reason."),
        ("cy", "total", "", "'=Add them all"),
        ("dee", "Essay", "1", ""),
    ]
    assert graded.grades("final_score") == {"ada": "7.5", "bob": "4", "cy": "5.5", "dee": "5"}
    assert "Give a reason." in (graded.out / "feedback/cy.html").read_text(encoding="utf-8")


@needs_chromium
def test_no_mark_is_lost_or_given_unseen(graded, open_tab):
    with reviewing(graded) as (server, address):
        first, second = open_tab(address), open_tab(address)
        first.keyboard.type("1\n")
        settle(first)
        second.keyboard.type("2\n3\n")  # it has not seen Ada's mark
        expect(second.locator("#problems")).to_contain_text("changed this mark to: 1")
        expect(second.locator("#progress")).to_contain_text("2 of 4")
        assert marks(graded) == [("ada", "Essay", "1", ""), ("bob", "Essay", "3", "")]
        second.click("#problems button")
        second.keyboard.press("Enter")
        settle(second)
        assert marks(graded)[0] == ("ada", "Essay", "2", "")

        second.keyboard.type("9")
        expect(second.locator("#problems")).to_contain_text("from 0 to 4 points, not 9")
        second.keyboard.press("Escape")
        expect(second.locator("#points")).to_have_value("3")

        graded.wait_for(lambda: graded.grades("final_score")["ada"] == "6")
        graded.write("class/bob/why.md", "Written again.")
        graded.wait_for(lambda: graded.start().wait() == 0)  # once the outputs are written
        second.keyboard.type("4")
        expect(second.locator("#problems")).to_contain_text("Other work has been graded")
        expect(second.locator("#work")).to_contain_text("Written again.")
        second.keyboard.press("Escape")
        expect(second.locator("#stale")).to_be_visible()
        keys(second, "<Enter><ArrowUp>")
        settle(second)
        expect(second.locator("#stale")).to_be_hidden()

        server.kill()
        second.keyboard.type("0")
        settle(second, "Not saved")
    assert marks(graded) == [("ada", "Essay", "2", ""), ("bob", "Essay", "3", "")]
