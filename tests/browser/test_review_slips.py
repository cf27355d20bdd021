"""What a marker's slips do on the review page. The tests share one class and one server."""

import copy
import os
import shutil
import signal

import pytest
from playwright.sync_api import expect
from reviewing import keys, reviewing, settle, tabs
from support.essays import declare_essay, marks

from grader.classroom.marking.decisions import marks_lock

PDF = b"%PDF-1.4\n\0\xff"
ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section
"Haddad, Ana",1,,,A
"Haddad, José",2,,,A
"Ito, Diana",3,,,A
"Ng, Kim",4,,,A
"Ng, Kim",5,,,A
"""
ANA, JOSE, DIANA = "haddadana_1", "haddadjose_2", "itodiana_3"


@pytest.fixture(scope="module")
def graded(shared_room):
    """Ana's essay is long, José is late, and the last three are wrong in the same way."""
    room = shared_room
    declare_essay(room)
    essays = {ANA: "A line.\n" * 200 + "The end.", "haddadjose_LATE_2": "Short.", DIANA: "Fair."}
    for who in (*essays, "ngkim_4", "ngkim_5"):
        room.write(f"class/{who}_1_total.py", room.RIGHT if "haddad" in who else room.FIRST_ONLY)
    for who, text in essays.items():
        room.write(f"class/{who}_2_why.md", text)
    (room.root / "class/ngkim_5_2_why.pdf").write_bytes(PDF)
    room.write("roster.csv", ROSTER)
    room.grade("--roster", "roster.csv")
    return room


@pytest.fixture(scope="module")
def address(graded):
    with reviewing(graded) as (_, address):
        yield address


@pytest.fixture
def open_tab(browser, graded):
    with marks_lock(graded.out):
        for name in ("marks.csv", "marks.history.jsonl", "late.yaml"):
            (graded.out / name).unlink(missing_ok=True)
    with tabs(browser) as open_at:
        yield open_at


@pytest.fixture
def page(open_tab, address):
    return open_tab(address)


def saved(page, graded):
    settle(page)
    return marks(graded) if (graded.out / "marks.csv").exists() else []


@pytest.mark.parametrize(("key", "mark"), [("Escape", ("4", "A's")), ("Enter", ("2", "B's, too"))])
def test_a_conflict_stays_refused_until_it_is_settled(graded, page, open_tab, address, key, mark):
    second = open_tab(address)
    keys(page, "4<Tab>A's")
    settle(page)
    keys(second, "2")
    expect(second.locator("#problems")).to_contain_text("changed this mark to: 4 A's")
    for typed in ("<Tab>B's", ", too<Shift+Tab><ArrowDown>1<ArrowUp>"):
        keys(second, typed)
        settle(second, "Not saved")
    expect(second.locator("#progress")).to_contain_text("3 of 5")
    assert marks(graded) == [(ANA, "Essay", "4", "A's"), (JOSE, "Essay", "1", "")]
    keys(second, f"<{key}>")
    assert saved(second, graded)[0] == (ANA, "Essay", *mark)


def test_a_mark_that_arrives_while_the_marker_is_there_is_a_conflict(page, open_tab, address):
    second = open_tab(address)
    keys(page, "4")
    settle(page)
    second.evaluate("dispatchEvent(new Event('focus'))")
    expect(second.locator("#points")).to_have_value("4")
    keys(second, "2")
    expect(second.locator("#problems")).to_contain_text("Haddad, Ana, Essay: 2")


@pytest.mark.parametrize(
    ("typed", "student"),
    [("Haddad Jose", JOSE), ("josé, haddad", JOSE), ("kim ngkim_5", "ngkim_5"), ("ana", ANA)],
)
def test_search_goes_word_by_word(graded, page, typed, student):
    keys(page, f"<ArrowDown><ArrowDown><Alt+F>{typed}<Enter>1<Enter>")
    assert saved(page, graded) == [(student, "Essay", "1", "")]


@pytest.mark.parametrize("typed", ["Haddad Josef", "Haddad", "Kim Ng"])
def test_a_search_that_finds_no_one_student_takes_no_mark(graded, page, typed):
    keys(page, f"<Alt+F>{typed}<Enter>1<Enter>")
    expect(page.locator("#work")).to_have_text("No student matches.")
    expect(page.locator("#points")).to_be_hidden()
    keys(page, "<Alt+F>Kim<ArrowDown><ArrowDown>2")
    expect(page.locator("#who")).to_have_text("Ng, Kim (ngkim_5)")
    assert saved(page, graded) == [("ngkim_5", "Essay", "2", "")]


def test_page_down_scrolls_the_work_and_the_item_is_named_beside_the_points(graded, page):
    expect(page.locator("#work")).to_contain_text("The end.")
    keys(page, "<PageDown>" * 12)
    expect(page.locator("#work").get_by_text("The end.").last).to_be_in_viewport()
    expect(page.get_by_role("textbox", name="Essay")).to_be_focused()
    keys(page, "3<Enter><Alt+ArrowDown>")
    expect(page.get_by_role("textbox", name="The whole work")).to_be_focused()
    assert saved(page, graded) == [(ANA, "Essay", "3", "")]


def test_lateness_is_shown_and_the_files_follow_late_yaml(graded, page):
    def uploaded():
        lines = (graded.out / "canvas_import.csv").read_text(encoding="utf-8").splitlines()
        return [line.rpartition(",")[2] for line in lines if "José" in line]

    assert "late" not in page.inner_text("#grade")
    keys(page, "<ArrowDown>4")
    expect(page.locator("#grade")).to_contain_text("8 of 8. The LMS says that this was late.")
    graded.wait_for(lambda: uploaded() == ["8"])
    graded.write("out/late.yaml", "due: 2026-03-02\nzone: UTC\npenalty: 25%\n")
    graded.wait_for(lambda: uploaded() == ["6"])


def test_a_corrected_comment_replaces_the_one_that_a_group_was_given(graded, page):
    keys(page, "<Alt+ArrowDown><Alt+F>ngkim_4<Enter><Tab>See me.<Shift+Tab>")
    keys(page, "<Alt+F>Diana<Enter><Tab>Add them al<Shift+Tab><Alt+S>")
    keys(page, "<Tab><End>l.<Shift+Tab><Alt+S>")
    assert [row[3] for row in saved(page, graded)][1:] == [
        "See me.\nAdd them all.",
        "Add them all.",
    ]
    keys(page, "<Tab><Control+a>Use sum.")
    settle(page)
    page.reload()
    expect(page.locator("#points")).to_be_focused()
    keys(page, "<Alt+S>")
    assert [row[3] for row in saved(page, graded)] == ["Use sum.", "See me.\nUse sum.", "Use sum."]


def test_a_comment_is_corrected_before_the_server_has_answered(graded, page):
    keys(page, "<Alt+ArrowDown><Alt+F>Diana<Enter>")
    with marks_lock(graded.out):  # which holds up every answer
        keys(page, "<Tab>Add them al<Shift+Tab><Alt+S><Tab><End>l.<Shift+Tab><Alt+S>")
    assert [row[3] for row in saved(page, graded)] == ["Add them all."] * 3


def test_a_comments_key_keeps_its_meaning_and_can_be_undone(graded, page):
    keys(page, "<ArrowDown>1<Tab>First<Enter><ArrowUp><ArrowUp>2<Tab>Second<Enter><ArrowDown>")
    settle(page)
    page.reload()
    expect(page.locator("#points")).to_be_focused()
    keys(page, "3<Tab>Typed<Shift+Tab><Alt+1>")
    assert saved(page, graded)[2] == (DIANA, "Essay", "1", "First")
    keys(page, "<Enter><Control+z>")
    assert saved(page, graded)[2] == (DIANA, "Essay", "3", "Typed")
    expect(page.locator("#who")).to_have_text("Ito, Diana")
    page.click("#undo")
    assert len(saved(page, graded)) == 2


@pytest.mark.parametrize("then", ["<Escape>", "<Enter><ArrowUp><Escape>"])
def test_escape_brings_back_the_mark_from_before_the_typing(graded, page, then):
    keys(page, "3.5<Enter><ArrowUp>1")
    assert saved(page, graded) == [(ANA, "Essay", "1", "")]
    keys(page, "5")
    expect(page.locator("#problems")).to_contain_text("not 15")
    assert marks(graded) == [(ANA, "Essay", "3.5", "")]
    keys(page, then)
    expect(page.locator("#points")).to_have_value("3.5")
    keys(page, "2")
    settle(page)
    keys(page, "<Escape>")
    assert saved(page, graded) == [(ANA, "Essay", "3.5", "")]


def test_a_missing_essay_is_named_and_a_pdf_can_be_opened(page):
    keys(page, "<ArrowDown>" * 4)
    expect(page.locator("#work")).to_contain_text("why.md was not handed in")
    with page.expect_download() as download:
        page.get_by_role("link", name="why.pdf").click()
    assert download.value.suggested_filename == "ngkim_5 why.pdf"
    assert download.value.path().read_bytes() == PDF
    assert "KeyError" not in page.inner_text("body")


def test_marks_that_a_spreadsheet_undid_can_be_put_back(graded, page):
    keys(page, "4<Enter>")
    settle(page)
    graded.write("out/marks.csv", f"student,item,points,comment\n{DIANA},Essay,1,\n")
    keys(page, "2<Enter>")
    expect(page.locator("#problems")).to_contain_text(f"{ANA}, Essay: 4 has become nothing")
    page.get_by_role("button", name="Put them back").click()
    assert [row[2] for row in saved(page, graded)] == ["4", "2", "1"]


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C as a signal")
def test_a_tab_lists_what_a_stopped_server_missed_and_saves_it_later(graded, open_tab):
    room = copy.copy(graded)
    room.out = shutil.copytree(graded.out, graded.root / "again")
    with reviewing(room) as (server, address):
        page = open_tab(address)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    keys(page, "3<Tab>Good<Enter>2<Enter>")
    for said in ("has stopped", "Haddad, Ana, Essay: 3 Good", "Haddad, José, Essay: 2"):
        expect(page.locator("#problems")).to_contain_text(said)
    expect(page.locator("#students").get_by_text("not saved")).to_have_count(2)
    with reviewing(room) as (server, new_address):
        assert new_address != address
        expect(page.locator("#problems")).to_contain_text("new address", timeout=30_000)
        open_tab(new_address)
        assert saved(page, room) == [(ANA, "Essay", "3", "Good"), (JOSE, "Essay", "2", "")]
        expect(page.locator("#work")).to_contain_text("Fair.")
