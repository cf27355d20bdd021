"""A learner's work outlasts a slip, an update and a browser that deletes it."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.site import RIGHT, downloaded, press, shown, upload, wait_for, write

RELEASED = Path(__file__).parents[1] / "released/version_1_site/local_storage.json"
REFUSES = "StorageManager.prototype.persist = async () => false"


def test_another_exercises_file_is_asked_about(visit):
    page, asked = visit(), []
    write(page, "typed")
    press(page, "Your files")
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    upload(page, "check.py", b"other")
    wait_for(page, "dialog", "Nothing was changed")
    assert shown(page) == "typed" and "check.py" in asked[0] and "total.py" in asked[0]
    page.once("dialog", lambda dialog: dialog.accept())
    upload(page, "check.py", b"other")
    wait_for(page, ".cm-content", "other")


def test_a_browser_that_may_delete_the_work_has_it_downloaded(visit):
    page = visit(before=REFUSES)
    assert page.inner_text("#notices") == ""
    write(page, RIGHT)
    wait_for(page, "#notices", "may delete your work")
    name, backup = downloaded(page, "Download all my work")
    page.reload()
    write(page, "once a day is enough")
    assert page.inner_text("#notices") == ""

    page.evaluate("localStorage.clear()")
    page.reload()
    write(page, "begun again")
    press(page, "Contents", "link")
    for damaged in ("[", '{"format": 2, "entries": []}', '{"format": 1, "entries": [{}]}'):
        page.evaluate("document.querySelector('#backup [role=status]').textContent = ''")
        upload(page, name, damaged.encode())
        wait_for(page, "#backup", "Nothing was changed")
    upload(page, name, backup.encode())
    wait_for(page, "#backup", "Restored")
    press(page, "Total", "link")
    wait_for(page, ".cm-content", "sum(xs)")
    press(page, "Your files")
    press(page, "Restore: Before a restore")
    assert shown(page) == "begun again"


def test_a_browser_that_keeps_the_work_is_only_asked(visit):
    page = visit(before="StorageManager.prototype.persist = async () => (window.asked = true)")
    write(page, RIGHT)
    assert page.evaluate("window.asked") and page.inner_text("#notices") == ""


def test_work_outlasts_its_exercises_name(visit):
    page = visit()
    write(page, RIGHT)
    page.evaluate("""() => {
        const [[name, entry]] = Object.entries(localStorage);
        localStorage.clear();
        localStorage.setItem(name.replace('"total"', '"older"'), entry);
    }""")
    press(page, "Contents", "link")
    assert downloaded(page, "Download older/total.py") == ("total.py", RIGHT)


def test_a_stored_result_makes_room_for_work(visit):
    page = visit()
    page.evaluate("""async () => {
        const { writeIfRoom } = await import("./scripts/storage.js");
        for (let size = 200_000, n = 0; size >= 1; n++) {
            if (!writeIfRoom(["result", `${n}`], "x".repeat(size))) size >>= 1;
        }
    }""")
    write(page, RIGHT * 10)
    page.reload()
    assert shown(page) == RIGHT * 10


@pytest.fixture
def released(visit):
    """A tab whose storage holds what the site of 0.1.0 saved."""
    page = visit("", site="varied")
    entries = json.loads(RELEASED.read_text(encoding="utf-8").replace(" /varied/", " /www/varied/"))
    page.evaluate("(all) => Object.assign(localStorage, all)", entries)
    page.reload()
    yield page
    assert page.inner_text("#notices") == ""
    assert page.evaluate("({ ...localStorage })") == entries


def test_what_the_released_site_saved_opens_whole(released):
    page = released
    wait_for(page, "[data-exercise=total]", "Passed")
    expect(page.locator("#strays")).to_be_hidden()
    press(page, "Total", "link")
    wait_for(page, "#headline", "When last graded: Passed")
    assert shown(page) == RIGHT
    press(page, "Your files")
    wait_for(page, "#earlier", "Before an upload")
    page.goto(page.url.replace("total", "three"))
    expect(page.locator("[name=q1][value=b]")).to_be_checked()
    page.goto(page.url.replace("three", "mean"))
    wait_for(page, ".cm-content", "mean = sum(xs) / 3")
    text = shown(page)
    press(page, "Your files")
    [cell] = json.loads(downloaded(page, "Download mean.ipynb")[1])["cells"]
    assert (cell["cell_type"], cell["source"]) == ("code", text.rstrip())
