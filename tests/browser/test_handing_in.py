"""`grade serve` in a browser: directly, and behind nginx as the manual sets that up."""

from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from reviewing import keys, settle
from support.essays import HOSTILE, declare_essay
from support.nginx import nginx
from support.serving import SMALL_ONLY, free_port, offer, serving_apart

PHONE = {"viewport": {"width": 360, "height": 700}}


@contextmanager
def visiting(browser, address, **how):
    """Open a page in a browser of its own. No script may fail, and no policy may be broken."""
    mishaps = []
    with browser.new_context(ignore_https_errors=True, **how) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("dialog", lambda dialog: mishaps.append(dialog))
        page.on("console", lambda said: "Policy" in said.text and mishaps.append(said.text))
        page.goto(address)
        yield page
    assert mishaps == []


def upload(page, **files):
    page.get_by_role("link", name="Total").click()
    chosen = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        for name, text in files.items()
    ]
    page.get_by_label("Your work").set_input_files(chosen)
    page.get_by_role("button", name="Hand in").click()


def shows(page, text):
    expect(page.locator("body")).to_contain_text(text, timeout=60_000)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, locator):
    expect(locator).to_be_visible()
    for _ in range(20):
        page.keyboard.press("Tab")
        if locator.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("Tab never got there")


def test_a_student_hands_in_on_a_phone_by_keyboard(browser, room):
    room.write("held.py", f"{room.HELD}print({HOSTILE!r})\n")
    with (
        serving_apart(room, terms="tries: 2") as served,
        visiting(browser, served.link("ada"), **PHONE) as page,
    ):
        shows(page, "Tries left: 2 of 2")
        assert "#" not in page.url
        tab_to(page, page.get_by_role("link", name="Total"))
        page.keyboard.press("Enter")
        tab_to(page, page.get_by_label("Your work"))
        page.locator(":focus").set_input_files(room.root / "held.py")  # the system's own dialog
        room.gate.mkdir()
        keys(page, "<Tab><Enter>")
        shows(page, "Your receipt is")
        shows(page, "It is being graded")
        room.gate.rmdir()
        shows(page, "Score 4/4")
        page.get_by_role("link", name="Back to your hand-ins").click()
        shows(page, "4/4 · counts")
        with page.expect_download() as download:
            page.get_by_role("link", name="held.py").click()
        assert download.value.path().read_bytes() == (room.root / "held.py").read_bytes()
        page.get_by_role("button", name="Sign out").click()
        page.goto(served.link("ada").partition("link#")[0])
        shows(page, "You are not signed in")


def test_with_no_scripts_a_link_is_pasted(browser, room):
    with (
        serving_apart(room) as served,
        visiting(browser, served.link("bob"), java_script_enabled=False) as page,
    ):
        page.get_by_label("paste it here").fill(served.link("bob"))
        page.keyboard.press("Enter")
        upload(page, **{"total.py": SMALL_ONLY})
        expect(page.locator(".score")).to_have_text("Score 3/4", timeout=60_000)


def test_a_marker_marks_and_answers_a_request(browser, room):
    declare_essay(room)
    terms = "markers: [Marker One]\nanonymous: yes\n"
    with (
        serving_apart(room, terms=terms) as served,
        visiting(browser, served.link("bob"), **PHONE) as bob,
    ):
        upload(bob, **{"total.py": SMALL_ONLY, "why.md": f"Because. {HOSTILE}"})
        shows(bob, "Score 3/4")
        assert served.grades("final_status")["bob"] == "unmarked"
        with visiting(browser, served.link("Marker One")) as marker:
            marker.get_by_role("link", name="Mark", exact=True).click()
            shows(marker, "1 of 1 students still need a mark")
            shows(marker, "Because.")
            keys(marker, "2<Tab>Say more.")
            settle(marker)
            shows(marker, "Marked by Marker One.")
            offer(room, f"{terms}published: yes")
            bob.get_by_role("link", name="Back to your hand-ins").click()
            bob.get_by_role("link", name="Read your marks").click()
            shows(bob, "Say more.")
            bob.get_by_label("Item", exact=True).select_option(label="Essay")
            bob.get_by_label("Why it should").fill("It says all.")
            bob.get_by_role("button", name="Send").click()
            shows(bob, "There is no answer yet.")
            marker.get_by_role("link", name="all exercises").click()
            marker.get_by_role("link", name="Requests: 1 open").click()
            with marker.context.expect_page() as opened:
                marker.get_by_role("link", name="Open the work").click()
            expect(opened.value.locator("#points")).to_have_value("2", timeout=30_000)
            keys(opened.value, "3")
            settle(opened.value)
            marker.get_by_label("Answer").fill("One more point.")
            marker.get_by_role("button", name="Answer and close").click()
            shows(marker, "Marker One: One more point.")
        bob.reload()
        shows(bob, "6 of 8")
        shows(bob, "One more point.")
        with visiting(browser, served.link("Instructor")) as instructor:
            instructor.get_by_role("link", name="Report").click()
            instructor.locator("a", has_text="Bob Brown").last.click()
            shows(instructor, "% 1000")


@pytest.mark.parametrize("path", ["", "/cs1"])
def test_https_behind_nginx_and_no_link_in_its_logs(browser, room, monkeypatch, path):
    port = free_port()
    with (
        serving_apart(room, "--url", f"https://localhost:{port}{path}/") as served,
        nginx(room, "nginx.conf", port, served) as folder,
        visiting(browser, served.link("ada")) as page,
    ):
        upload(page, **{"total.py": SMALL_ONLY, "large.pdf": "%" * 2_000_000})
        shows(page, "Score 3/4")
        assert page.url == f"https://localhost:{port}{path}/exercises/total/1"
        [cookie] = page.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"] and cookie["name"].startswith("__Host-")
        code, said = served.submit("bob", room.RIGHT)
        assert code == 3 and "certificate" in said
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "fullchain.pem"))
        assert served.submit("bob", room.RIGHT).code == 0
        logs = "".join(path.read_text() for path in folder.glob("*.log")) + served.stop()
    assert f"POST {path}/link" in logs
    assert not any(served.link(who).partition("#")[2] in logs for who in ("ada", "bob"))


def test_signing_in_by_the_proxys_header(browser, room, monkeypatch):
    port = free_port()
    address = f"https://localhost:{port}"
    with (
        serving_apart(room, "--url", address, "--login-header", "Remote-User") as served,
        nginx(room, "nginx-login.conf", port, served) as folder,
    ):
        for login, expected in [("one", "Marker One"), ("eve", "no one person with the login eve")]:
            with visiting(
                browser, address, http_credentials={"username": login, "password": "open"}
            ) as page:
                shows(page, expected)
        as_ada = {"http_credentials": {"username": "ada", "password": "open"}}
        with visiting(
            browser, address, extra_http_headers={"Remote-User": "one"}, **as_ada
        ) as page:
            upload(page, **{"total.py": SMALL_ONLY})
            shows(page, "Score 3/4")
            assert page.goto(f"{address}/staff/").status == 403
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "fullchain.pem"))
        assert served.submit("bob", room.RIGHT).code == 0
        with pytest.raises(HTTPError, match="403"):  # from this machine, around the proxy
            urlopen(Request(f"http://127.0.0.1:{served.port}/staff/", None, {"Remote-User": "one"}))
        assert served.grades() == {"ada": "3", "bob": "4", "cy": "", "dee": ""}
