"""report.html and the feedback pages of one class, in a real browser."""

import re
import shlex
import shutil
import subprocess
import sys
import zlib
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from grader.classroom.outputs.pages.overview import overview
from grader.classroom.records import Student
from grader.classroom.storage.folder import open_class

HOSTILE = "<img src=x onerror=alert(1)>"
MARKUP = "</template></script><!--<script>alert(1)</script>"
ONEIL = "O\N{RIGHT SINGLE QUOTATION MARK}Neil"
PHONE = {"width": 390, "height": 700}

PROPERTIES = '''
def test_grows(solution):
    """One more adds its value"""
    assert solution.total([4, 5]) + 6 == solution.total([4, 5, 6])
'''
RUBRIC = '''
from grader import check

@check(points=4, criterion="Says why.")
def test_essay(solution):
    """Essay"""
    return "Because."
'''
LATE = """
due: 2026-03-02 12:00
zone: UTC
penalty: 1 point per day
submitted: {Søren: 2026-03-04 11:00, Slater: 2026-03-01 11:00}
"""
MARKS = f"""student,item,points,comment
Søren,Essay,3,{HOSTILE} Say more.
Slater,Essay,4,
bob,Essay,1,
bob,Two numbers,1,Close enough.
"""
THREE_RAISES = """\
def a_helper_with_quite_a_long_name(numbers):
    return sum(numbers) if len(numbers) < 3 else numbers[len(numbers)]
def total(xs): return a_helper_with_quite_a_long_name(xs)
"""


@pytest.fixture(scope="module")
def graded(shared_room):
    """Out of 8: two cases, a hidden one, a property, and 4 for an essay."""
    room = shared_room
    room.write("course/exercises/total/properties.py", PROPERTIES)
    room.write("course/exercises/total/rubric.py", RUBRIC)
    room.write("course/solutions/total/mistakes/first_only.py", f'"Add all."\n{room.FIRST_ONLY}')
    sources = {
        "Søren": room.RIGHT,
        "Slater": room.RIGHT,
        ONEIL: "def total(xs): return sum(xs) if sum(xs) < 100 else 0\n",
        "bob": room.FIRST_ONLY,
        "cy": "def total(xs): return xs[0] if xs else 0\n",
        "dee": THREE_RAISES + "".join(f"# line {number}\n" for number in range(4, 151)),
        "dan": THREE_RAISES,
        "empty1": "",
        "empty2": "\n",
        "typo1": "def totl(xs): return sum(xs)\n",
        "typo2": "def tootal(xs): return sum(xs)\n",
        HOSTILE: f"def total(xs): return '{MARKUP}'\n",
    }
    room.hand_in(**sources)
    room.write("class/eve.pdf", "")
    room.write("out/late.yaml", LATE)
    room.write("out/marks.csv", MARKS)
    room.grade()
    return room


@pytest.fixture
def page(browser, graded):
    """On the report. No test may raise an error or an alert, or reach beyond the folder."""
    with browser.new_page(offline=True) as page:
        events, requests = [], []
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda happened: events.append(happened))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((graded.out / "report.html").as_uri())
        yield page
        assert events == []
        assert all(url.startswith(graded.out.as_uri()) for url in requests)


def column(page, number=1):
    return page.locator(f"#students tbody tr:visible td:nth-child({number})").all_inner_texts()


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def open_student(page, name):
    page.locator("#students").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#who")).to_have_text(name)
    expect(page.locator("dialog")).to_be_visible()


def open_feedback(page, graded, name):
    page.goto((graded.out / f"feedback/{name}.html").as_uri())
    return words(page, "body")


def scrolls_sideways(page, selector="html"):
    return page.eval_on_selector(selector, "box => box.scrollWidth > box.clientWidth")


def test_each_headline_figure_leads_to_its_students(page):
    shown = {"3 graded": ["bob", "Slater", "Søren"], "1 not graded": ["eve"], "1 late": ["Søren"]}
    for figure, students in shown.items():
        page.get_by_role("link", name=figure, exact=True).click()
        assert column(page) == students
        expect(page.locator("#students")).to_be_in_viewport()
    for figure, size in {"9 to mark": 9, "13 students": 13}.items():
        page.get_by_role("link", name=figure, exact=True).click()
        assert len(column(page)) == size
    assert "Still to mark: 9 items" in words(page, "#to-mark")
    page.get_by_title("1 student with 8").click()
    assert column(page) == ["Slater"]


def test_the_mean_so_far_is_out_of_what_is_marked_so_far(page):
    # Three students have all 8 points marked, and nine only the checks' 4.
    assert "of 5 mean so far" in words(page, "#headline")


def test_each_check_lists_who_failed_it(page):
    # Of 12. Five fail everything, and each check catches some of the other wrong answers.
    rates = page.locator("#checks td.number").all_inner_texts()
    assert sorted(rates) == ["25%", "33%", "41%", "58%"]
    check = page.locator("#checks details", has_text="Large")
    check.get_by_text("8 failed").click()
    failed = {HOSTILE, ONEIL, "bob", "cy", "empty1", "empty2", "typo1", "typo2"}
    expect(check.locator("a")).to_have_count(8)
    assert set(check.locator("a").all_inner_texts()) == failed
    page.select_option("#check", label="Large")
    assert set(column(page)) == failed


def test_search_knows_statuses_and_names_however_they_are_typed(page):
    searches = {
        "not graded": ["eve"],
        "Graded": ["bob", "Slater", "Søren"],
        "late": ["Søren"],
        "soren": ["Søren"],
        "SØREN": ["Søren"],
        "o'neil": [ONEIL],
        ONEIL: [ONEIL],
        "first only": ["bob", "cy"],
        "onerror": [HOSTILE],
    }
    for typed, found in searches.items():
        page.fill("#search", typed)
        assert column(page) == found, typed
    page.fill("#search", "")
    page.select_option("#status", label="graded")
    page.select_option("#lateness", label="on time")
    assert column(page) == ["Slater"]


@pytest.mark.parametrize("way", ["Back", "Close", "Escape", "Double click"])
def test_leaving_a_student_gives_the_same_rows(page, way):
    page.fill("#search", "graded")
    for _ in range(2):
        page.click("#students th:has-text('Final')")
    assert column(page) == ["Slater", "Søren", "bob"]
    open_student(page, "Søren")
    scrolled = page.evaluate("scrollY")
    page.get_by_label("Next student").click()
    expect(page.locator("#who")).to_have_text("bob")
    leave = {
        "Back": page.go_back,
        "Close": page.locator("#close").click,
        "Double click": page.locator("#close").dblclick,
        "Escape": lambda: page.keyboard.press("Escape"),
    }
    leave[way]()
    expect(page.locator("dialog")).to_be_hidden()
    assert page.url.endswith("report.html")
    assert column(page) == ["Slater", "Søren", "bob"]
    assert page.evaluate("scrollY") == scrolled


def test_a_link_opens_a_student_and_close_stays_in_the_report(page):
    address = page.url
    page.goto("about:blank")
    page.goto(f"{address}#student=S%C3%B8ren")
    expect(page.locator("#who")).to_have_text("Søren")
    page.click("#close")
    expect(page.locator("dialog")).to_be_hidden()
    assert page.url.startswith(address)


def test_in_a_large_class_each_name_opens_its_own_result(page, graded):
    with open_class(graded.out) as folder:
        rows = enumerate(folder.rows * 4)
        folder.rows = [
            replace(row, student=Student(f"s{at}", notes=[f"#{at}."])) for at, row in rows
        ]
        (graded.out / "large.html").write_bytes(b"".join(overview(folder)))
    page.goto((graded.out / "large.html").as_uri())
    page.click("#students th:has-text('Raw')")
    for number in (19, 20, 51):
        open_student(page, f"s{number}")
        assert f"#{number}." in page.inner_text("#result")
        page.go_back()


def test_a_student_has_their_code_and_hidden_detail_as_text(page):
    open_student(page, HOSTILE)
    assert MARKUP in page.inner_text("#result") and MARKUP in page.inner_text("#code")
    assert "total([987650, 4])" in page.inner_text("#result")


def test_every_page_has_the_raw_score_the_penalty_the_final_score_and_the_comments(page, graded):
    # 4 from the checks and 3 for the essay, less a point for each of two days that were begun.
    page.fill("#search", "soren")
    assert [column(page, number) for number in (2, 3, 4)] == [["7"], ["2"], ["5"]]
    open_student(page, "Søren")
    for text in (words(page, "#result"), open_feedback(page, graded, "Søren")):
        assert "7 raw score \N{MINUS SIGN}2 late penalty 5 of 8 final score" in text
        assert f"Essay 3/4 {HOSTILE} Say more." in text


def test_a_student_is_told_what_is_still_to_come(page, graded):
    text = open_feedback(page, graded, ONEIL)
    assert "3 raw score so far" in text and "? of 8 final score, to come" in text
    assert "Still to be marked, for up to 4 points: Essay." in text


def test_feedback_leads_with_what_to_do_next_and_has_no_hidden_detail(page, graded):
    first_steps = {
        "cy": "Add all.",
        "dan": "Start with “One more adds its value”",
        "typo1": "It has `totl`: is that misspelt?",
        ONEIL: "Start with the hidden check “Large”",
        "bob": "Read your instructor's comments",
        "Slater": "There is nothing to mend.",
        "eve": "Ask your instructor",
    }
    for student, step in first_steps.items():
        assert open_feedback(page, graded, student).split("What to do next")[0].count(" ") < 6
        assert step in words(page, "#next")
    assert not any("98765" in path.read_text() for path in graded.out.glob("feedback/*"))


def test_each_group_says_what_happened(page):
    groups = {
        card.locator("h3").inner_text(): card.locator("a").all_inner_texts()
        for card in page.locator("#groups .card").all()
    }
    assert groups == {
        "First only known mistake": ["bob", "cy"],
        "Fails “One more adds its value”": ["dan", "dee"],
        "Told “Your file is empty”": ["empty1", "empty2"],
        "Told “Your file doesn't define `total`”": ["typo1", "typo2"],
    }


@pytest.mark.parametrize("size", [PHONE, {"width": 1280, "height": 400}], ids=["phone", "wide"])
def test_the_name_close_and_the_header_stay_in_view(page, size):
    page.set_viewport_size(size)
    page.add_style_tag(content="#students td { height: 6rem }")  # as long as a real class
    page.locator("#students tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator("#students thead")).to_be_in_viewport()
    open_student(page, "dee")
    page.get_by_text("# line 150").scroll_into_view_if_needed()
    expect(page.get_by_text("# line 100")).not_to_be_in_viewport()
    for selector in ("#who", "#close"):
        expect(page.locator(selector)).to_be_in_viewport()


def test_the_pages_are_readable_on_a_phone(page, graded):
    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)
    labels = [each.bounding_box() for each in page.locator("#distribution .soft:visible").all()]
    assert len(labels) > 2 and all(label["height"] < 20 for label in labels)
    open_student(page, "dan")
    assert not scrolls_sideways(page, "dialog")
    open_feedback(page, graded, "dan")
    assert not scrolls_sideways(page)
    assert "a_helper_with_quite_a_long_name" in " ".join(page.locator("dt").all_inner_texts())
    assert min(value.bounding_box()["width"] for value in page.locator("dd").all()) > 300


def test_an_open_student_is_printed_whole_and_once(page):
    open_student(page, "dee")
    sheets = len(re.findall(rb"/Type /Page\b", page.pdf(width="800px", height="1000px")))
    page.set_viewport_size({"width": 800, "height": 1000})
    page.emulate_media(media="print")
    expect(page.locator("#students")).to_be_hidden()
    last_line = page.get_by_text("# line 150").bounding_box()["y"] + page.evaluate("scrollY")
    assert sheets == last_line // 1000 + 1 > 2
    assert page.eval_on_selector("dialog", "box => getComputedStyle(box).position") != "fixed"


def test_each_printed_page_of_students_has_the_header(page):
    page.add_style_tag(
        content="#students th { color: #f00 } #students td { color: #00f; height: 12rem }"
    )
    streams = re.findall(rb"(?s)FlateDecode[^>]*>>\s*stream\n(.*?)endstream", page.pdf())
    drawings = [zlib.decompress(stream) for stream in streams]
    with_rows = [drawing for drawing in drawings if b"0 0 1 rg" in drawing]
    assert len(with_rows) > 2 and all(b"1 0 0 rg" in drawing for drawing in with_rows)


def test_the_report_is_printed_with_its_bars(page):
    as_by_default = page.pdf(print_background=False)
    page.add_style_tag(content=".bar { background: none !important }")
    assert len(page.pdf(print_background=False)) < len(as_by_default)


def test_missed_by_the_cases_offers_the_failing_call_once_and_says_where_to_run_it(page, graded):
    (card,) = page.locator("#uncaught .card").all()
    assert card.locator("a").all_inner_texts() == ["dan", "dee"]
    (command,) = card.locator(".command").all_inner_texts()
    assert "[4, 5, 6]" in command
    course = shutil.copytree(page.inner_text("#uncaught code"), graded.root / "copy")
    grade, *arguments = shlex.split(command)
    program = Path(sys.executable).with_name(grade)
    subprocess.run([program, *arguments], cwd=course, env=graded.environment, check=True)
    assert "expect: 15" in (course / "hidden_tests/total/cases.yaml").read_text()
