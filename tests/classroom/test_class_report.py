"""report.html in a real browser."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_the_instructors_page(room):
    room.write("course/solutions/total/mistakes/first_only.py", f'"Add all."\n{room.FIRST_ONLY}')
    sources = {
        "José": room.RIGHT,
        "bob": room.FIRST_ONLY,
        "cy": "def total(xs): return xs[0] if xs else 0\n",
        "dee": "def total(xs): return sum(xs) if len(xs) != 1 else 0\n",
        HOSTILE: "def total(xs): return '</template></script><script>alert(1)</script>'\n",
    }
    room.hand_in(**sources)
    room.write("class/eve.pdf", "")
    room.grade()
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, events, requests = browser.new_page(offline=True), [], []
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda happened: events.append(happened))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((room.out / "report.html").as_uri())

        def column(number):
            return page.locator(f"#students tr:visible td:nth-child({number})").all_inner_texts()

        bars = [bar.get_attribute("title") for bar in page.locator("#distribution > div").all()]
        assert [int(bar.split()[0]) for bar in bars] == [1, 0, 2, 1, 1]
        assert page.locator("#checks td.number").all_inner_texts() == ["40%", "80%", "60%", "40%"]
        group = page.locator("#groups .card", has_text="First only")
        assert group.locator("button").all_inner_texts() == ["bob", "cy"]
        assert page.locator("#uncaught button").all_inner_texts() == ["dee"]
        command = page.inner_text("#uncaught .command")

        page.click("#students th:has-text('Score')")
        assert column(2) == ["", "0", "2", "2", "3", "4"]
        page.click("#students th:has-text('Score')")
        assert column(1) == ["José", "dee", "bob", "cy", HOSTILE, "eve"]
        for typed, found in {"jose": ["José"], "review": ["eve"], "onerror": [HOSTILE]}.items():
            page.fill("#search", typed)
            assert column(1) == found
        page.click("#students tbody button:visible")
        assert page.inner_text("#who") == HOSTILE
        assert "<script>alert(1)</script>" in page.inner_text("#result")
        assert "total([987650, 4])" in page.inner_text("#result")
        page.click("text=Close")
        group.locator("text=bob").click()
        assert "Score 2/4" in page.inner_text("#result")
        assert (events, len(requests)) == ([], 1)
        browser.close()

    grade, *arguments = shlex.split(command)
    program = Path(sys.executable).with_name(grade)
    subprocess.run(
        [program, *arguments], cwd=room.root / "course", env=room.environment, check=True
    )
    room.grade()
    assert (room.grades()["dee"], room.grades()["José"]) == ("3", "5")
