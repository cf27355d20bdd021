"""The pages, as a learner uses them. Python takes seconds to start, so most tests go without."""

import gzip
import json
import shutil

import pytest
from playwright.sync_api import expect
from support.site import (
    MARKUP,
    PATIENCE_MS,
    RIGHT,
    STUB,
    downloaded,
    press,
    shown,
    upload,
    wait_for,
    write,
)

from grader.site.build import POLICY
from grader.site.page import pages
from grader.storage import write_files


def test_studying_alone(visit):
    page = visit(python=True)
    write(page, f"def total(xs):\n    words = '{MARKUP}'\n    return words\n")
    page.keyboard.press("Control+Enter")
    wait_for(page, "#headline", "0 of 2 checks passed")
    assert shown(page).count("\n") == 3
    wait_for(page, "#report", f"→ words = '{MARKUP}'")  # the trace
    assert page.locator("main img").count() == 0
    expect(page.locator("#reference")).to_be_hidden()

    press(page, "Hints", "tab")
    for hints in (["Loop."], ["Loop.", "Use sum."]):
        press(page, "Show a hint")
        expect(page.locator("#hints li")).to_have_text(hints, timeout=PATIENCE_MS)

    press(page, "Results", "tab")
    write(page, RIGHT)
    expect(page.locator("#stale")).to_be_visible()
    press(page, "Grade")
    wait_for(page, "#headline", "Passed")
    expect(page.locator("#stale")).to_be_hidden()
    press(page, "Compare with the reference")
    expect(page.get_by_text("the secret way")).to_be_visible()

    press(page, "Next: Check", "link")
    for option, explanation in (("Nil", "a is wrong. Odd."), ("Zero", "b is right. Good.")):
        press(page, option, "radio")
        expect(page.locator("#quiz .outcome")).to_be_hidden()
        press(page, "Grade")
        wait_for(page, "#quiz .outcome", explanation)
    press(page, "Back to the contents", "link")
    wait_for(page, "#overall", "2 of 2 exercises passed")

    press(page, "Total", "link")
    write(page, RIGHT + "oops")
    press(page, "Contents", "link")
    wait_for(page, "[data-exercise=total]", "Changed since it was graded")
    wait_for(page, "#overall", "1 of 2 exercises passed")


def test_in_a_class_nothing_is_ticked_and_cards_are_kept(visit):
    page = visit(site="class", python=True)
    write(page, RIGHT)
    press(page, "Grade")
    wait_for(page, "#headline", "1 hidden check")
    assert page.locator("#reference").count() == 0
    press(page, "Contents", "link")
    wait_for(page, "#overall", "0 of 2 exercises passed, and 1 done but not marked")
    assert page.locator("[data-exercise=total] .badge").inner_text() == "?"

    press(page, "Flashcards", "link")
    wait_for(page, "#waiting", "1 card")
    for rating in ("No", "Yes"):  # a forgotten card comes round again
        expect(page.locator("#front")).to_have_text(MARKUP)
        press(page, "Show the answer")
        press(page, rating)
    wait_for(page, "#outlook", "No card is due now")
    _, history = downloaded(page, "Download")
    assert [each["rating"] for each in json.loads(history)["reviews"]["one"]] == ["again", "good"]
    upload(page, "history.json", b"[")
    wait_for(page, "#notices", "The uploaded history is damaged")
    assert downloaded(page, "Download")[1] == history


def test_running_the_file(visit):
    page = visit()
    write(
        page,
        f"from provided import LIMIT\nif __name__ == '__main__':\n print('{MARKUP}', LIMIT)\n1/0",
    )
    press(page, "Run")
    wait_for(page, "#output", "python total.py has ended")
    printed = page.inner_text("#output pre")
    assert printed.startswith(f"{MARKUP} 7\nTraceback")
    assert "line 4" in printed and "runpy" not in printed
    write(page, "print('going')\nwhile True: pass")
    press(page, "Run")
    wait_for(page, "#output pre", "going")
    press(page, "Stop")
    wait_for(page, "#output", "was stopped")


def test_the_keyboard_indents_and_gets_out(visit):
    page = visit()
    write(page, "x")
    page.keyboard.press("Tab")
    assert shown(page) == "    x"
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.get_by_role("separator", name="Height")).to_be_focused()
    width = page.locator(".task").bounding_box()["width"]
    page.get_by_role("separator", name="Width").press("ArrowRight")
    assert page.locator(".task").bounding_box()["width"] > width
    page.get_by_role("tab", name="total.py").press("ArrowLeft")
    write(page, "LIMIT = 8")
    assert shown(page) == "LIMIT = 7\n"


def test_work_survives_a_reload_and_belongs_to_its_course(visit):
    page = visit()
    write(page, RIGHT)
    press(page, "notes.md", "tab")
    write(page, "")
    page.keyboard.press("Backspace")
    page.reload()
    assert shown(page) == RIGHT
    press(page, "notes.md", "tab")
    assert shown(page) == ""
    assert shown(visit(site="class")) == STUB


def test_an_update_keeps_the_work_and_takes_back_the_tick(visit, root):
    shutil.copytree(root / "www/class", root / "www/updated")
    page = visit(site="updated")
    write(page, RIGHT)
    page.evaluate("""async () => {
        const { record } = await import("./scripts/standing.js");
        const { savedFiles } = await import("./scripts/work.js");
        const [total] = JSON.parse(document.querySelector("#workspaces").text);
        record(total, savedFiles(total), { passed: true, checks: [] });
    }""")
    wait_for(visit("", site="updated"), "#overall", "1 of 2")

    changes = {"total.py": b"# new\n" + STUB.encode(), "notes.md": b"New"}
    write_files(changes, shutil.copytree(root / "class", root / "updated") / "exercises/total")
    write_files(pages(root / "updated", POLICY), root / "www/updated")
    page.reload()
    assert shown(page) == RIGHT
    press(page, "notes.md", "tab")
    assert shown(page) == "New"
    press(page, "Contents", "link")
    wait_for(page, "#overall", "0 of 2")


@pytest.mark.parametrize("site", ["class", "self-study"])
def test_no_file_of_a_site_for_a_class_holds_a_secret(host, root, site):
    files = {path: path.read_bytes() for path in (root / "www" / site).rglob("*.*")}
    published = b"".join(gzip.decompress(v) if k.suffix == ".pack" else v for k, v in files.items())
    for secret in (b"expect: 88003", b"the secret way", b"a: Odd., b: Good.", b'{1: "b"}'):
        assert (secret in published) == (site == "self-study")


def test_a_second_tab_follows(visit):
    first, second = visit(), visit()
    write(first, "one")
    wait_for(second, ".cm-content", "one")
    write(second, "two")
    wait_for(first, ".cm-content", "two")
    assert first.inner_text("#notices") == second.inner_text("#notices") == ""


def test_a_tab_that_slept_loses_nothing(visit):
    deaf = "addEventListener('storage', (event) => event.stopImmediatePropagation())"
    awake, asleep = visit(), visit(before=deaf)
    write(awake, "one")
    asleep.wait_for_function("() => localStorage.length")
    write(asleep, "two")
    wait_for(asleep, "#notices", "changed in two tabs")
    press(asleep, "Your files")
    press(asleep, "Restore")
    assert shown(asleep) == "one"


def test_full_storage_is_told_and_stops_a_reset(visit):
    page = visit(before="Storage.prototype.setItem = () => { throw new Error('full') }")
    write(page, RIGHT)
    wait_for(page, "#notices", "not being saved")
    press(page, "Your files")
    press(page, "Reset")
    wait_for(page, "dialog", "Nothing was changed")
    assert downloaded(page, "Download total.py") == ("total.py", RIGHT)


@pytest.mark.parametrize("entry", ['{"format": 2, "value": {}}', "{"])
def test_an_unreadable_entry_is_left_alone(visit, entry):
    page = visit()
    write(page, RIGHT)
    page.evaluate("(entry) => localStorage.setItem(localStorage.key(0), entry)", entry)
    page.reload()
    write(page, "new")
    wait_for(page, "#notices", "left as it is")
    assert page.evaluate("Object.values(localStorage)") == [entry]


def test_upload_and_reset_lose_nothing(visit):
    page = visit()
    write(page, "typed")
    press(page, "Your files")
    for name, content, cause in [
        ("total.py", RIGHT.encode("utf-16"), "not UTF-8"),
        ("total.py", b"#" * (2 << 20), "larger than 1 MB"),
        ("total.ipynb", b"{}", "not one of your files"),
        ("provided.py", b"", "not one of your files"),
    ]:
        upload(page, name, content)
        wait_for(page, "dialog", cause)
        assert shown(page) == "typed"
    upload(page, "Total (1).py", RIGHT.replace("\n", "\r\n").encode("utf-8-sig"))
    wait_for(page, "dialog", "Uploaded total.py")
    assert downloaded(page, "Download total.py") == ("total.py", RIGHT)
    press(page, "Reset")
    assert shown(page) == STUB
    page.reload()
    press(page, "Your files")
    for reason, text in (("Before a reset", RIGHT), ("Before an upload", "typed")):
        press(page, f"Restore: {reason}")
        assert shown(page) == text


def test_the_quiz_writes_the_file_to_hand_in(visit):
    page = visit("#/exercise/check")
    press(page, "Zero", "radio")
    page.reload()
    expect(page.get_by_role("radio", name="Zero")).to_be_checked()
    press(page, "Your files")
    assert downloaded(page, "Download")[1] == '# Fill it in.\nANSWERS = {\n    1: "b",\n}\n'
    upload(page, "check.py", b"ANSWERS = {\n  1: 'A',  # or {1: 'b'}?\n}")
    expect(page.locator("[value=a]")).to_be_checked()


def test_the_reader_predicts_first(visit):
    page = visit("")
    press(page, "Start", "link")
    press(page, "Next")
    assert "Count outcomes" not in page.inner_text("figure")
    for guess, verdict in (("Third", "Not quite."), ("Half", "Right.")):
        press(page, guess)
        assert f"{verdict} The answer: Half" in page.inner_text("figure")
        press(page, "Back")


def test_links_and_a_narrow_screen(visit):
    page = visit("")
    page.set_viewport_size({"width": 390, "height": 800})
    for link, heading in (("the end", "The end"), ("this", "An odd page"), ("Coins", "Coins")):
        press(page, link, "link")
        expect(page.get_by_role("heading", name=heading)).to_be_focused()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.go_back()
    wait_for(visit("#/exercise/gone"), "h1", "no such page")


def test_a_wide_table_can_be_read_on_a_phone(visit):
    page = visit("", site="varied")
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.locator("table").evaluate("(table) => table.scrollWidth <= table.clientWidth")
    assert page.locator("tbody td").last.bounding_box()["width"] > 300
