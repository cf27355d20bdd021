"""The page of `grade review`, in a real browser."""

import os
import shutil
import signal

import pytest
from playwright.sync_api import expect
from reviewing import keys, reviewing, settle, tabs
from support.essays import HOSTILE, grade_essays, marks


@pytest.fixture
def graded(room):
    return grade_essays(room)


@pytest.fixture
def open_tab(browser):
    with tabs(browser) as open_at:
        yield open_at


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
        keys(page, "<Alt+ArrowDown><ArrowUp><ArrowUp><Tab>=Add them all<Shift+Tab><Alt+S>")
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
