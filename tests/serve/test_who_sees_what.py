"""Nobody gets in where they don't belong, by any route. The tests share one server."""

import re

import pytest
from support.commands import run_here
from support.serving import SECRETS, SMALL_ONLY, UNREADABLE, offer, serving_here

from grader.report.receipt import UPLOAD_MB

OPEN_TO_ALL = {"static", "style", "sign_in.link_page", "sign_in.follow_link", "sign_in.sign_out"}
ADAS = "Ada", "ada@", "adas_secret", "ada_file"
CLOSES = "closes: 2027-02-10\nzone: UTC\n"


@pytest.fixture(scope="module")
def term(shared_room):
    """Ada is right, and has asked for a second look. Bob fails only the hidden case."""
    room = shared_room
    hint = "Large numbers go wrong."
    room.write("course/solutions/total/mistakes/small.py", f'"""{hint}"""\n{SMALL_ONLY}')
    with serving_here(room, "published: yes") as served:
        served.hand_in("ada", f"{room.RIGHT}# adas_secret", "ada_file.py")
        assert served.hand_in("bob", SMALL_ONLY)["report"]["diagnosis"] == hint
        assert served.grades()["ada"] == "4"
        ada = served.browser("ada")
        item = re.search(r'option value="(\w+)"', ada.get("/exercises/total/marks").text)[1]
        asked = ada.post("/exercises/total/marks", data={"item": item, "reason": "adas_secret"})
        assert asked.status_code == 303
        yield served


@pytest.fixture
def served(term):
    offer(term.room, "published: yes")
    term.time = "2027-02-03 12:00:00"
    return term


def routes(served, prefixes=("",)):
    """Each method and address that the app has, so that no new route can be missed."""
    values = {"name": "total", "number": 1, "filename": "main.js"}
    for rule in served.app.url_map.iter_rules():
        if rule.endpoint not in OPEN_TO_ALL and rule.endpoint.startswith(prefixes):
            path = rule.build({name: values[name] for name in rule.arguments})[1]
            yield from ((method, path) for method in rule.methods - {"HEAD", "OPTIONS"})


def codes(client, routes, **how):
    return {client.open(path, method=method, **how).status_code for method, path in routes}


def bearer(served, who):
    return {"Authorization": f"Bearer {served.link(who).partition('#')[2]}"}


def all_that_is_shown(served, who):
    browser, headers = served.browser(who), bearer(served, who)
    own = [path for method, path in routes(served, ("students", "api")) if method == "GET"]
    return "\n".join(browser.get(path, headers=headers).text for path in own)


def test_a_stranger_gets_nothing(served):
    assert len(list(routes(served))) > 20
    for headers in ({}, {"Authorization": "Bearer é"}, {"Remote-User": "ada"}):
        assert codes(served.app.test_client(), routes(served), headers=headers) == {401}
    for link in ("", "#", served.link("ada")[:-1]):
        assert served.app.test_client().post("/link", data={"link": link}).status_code == 401


def test_each_role_keeps_to_its_routes(served):
    bob, marker = served.browser("bob"), served.browser("Marker One")
    assert codes(bob, routes(served, "staff"), headers=bearer(served, "bob")) == {403}
    assert codes(
        marker, routes(served, ("students", "api")), headers=bearer(served, "Marker One")
    ) == {403}
    assert codes(bob, routes(served, "api")) == {401}  # a cookie is no use there


def test_a_student_sees_nothing_of_a_classmate_or_a_hidden_input(served):
    assert all(
        word in all_that_is_shown(served, "ada") for word in ("Ada", "adas_secret", "ada_file")
    )
    for who in ("bob", "cy"):
        shown = all_that_is_shown(served, who)
        assert [word for word in (*ADAS, *SECRETS, served.link("ada")) if word in shown] == []


def test_no_other_site_can_change_anything(served):
    changing = [route for route in routes(served) if route[0] == "POST"]
    changing += [("POST", "/link"), ("POST", "/sign-out")]
    for who in ("bob", "Instructor"):
        browser = served.browser(who)
        for headers in (
            {"Origin": "https://other.example"},
            {"Origin": "http://localhost:9999"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            for _, path in changing:
                answer = browser.post(path, headers=headers)
                assert answer.status_code == 403 and "other sites" in answer.text


def test_a_link_becomes_a_cookie_that_scripts_cannot_read(served):
    answer = served.app.test_client().post("/link", data={"link": served.link("cy")})
    assert (
        answer.location == "/" and "HttpOnly; Path=/; SameSite=Lax" in answer.headers["Set-Cookie"]
    )
    page = served.browser("cy").get("/exercises/")
    assert (page.headers["Cache-Control"], page.headers["Referrer-Policy"]) == (
        "no-store",
        "same-origin",
    )
    sent = served.browser("ada").get("/exercises/total/1/files")
    assert sent.headers["Content-Disposition"] == "attachment; filename=ada_file.py"


def test_a_revoked_link_and_its_cookie_stop_working_at_once(served):
    browser, old, others = served.browser("dee"), bearer(served, "dee"), served.link("Marker One")
    words = "serve", "--roster", "../roster.csv", "--out", "../out", "--revoke"
    assert run_here(*words, "Nobody", cwd=served.room.root / "course").code == 2
    assert run_here(*words, "dee@example.edu", cwd=served.room.root / "course").code == 0
    assert codes(browser, routes(served), headers=old) == {401}
    assert served.api("dee").status_code == 200 and served.link("Marker One") == others


def test_sizes_and_rates_are_limited(served):
    large = served.send("dee", b"#" * (UPLOAD_MB * 10**6 + 1))
    assert large.status_code == 413 and f"{UPLOAD_MB} MB" in large.text
    answers = [served.send("dee", "", "empty.txt") for _ in range(21)]
    assert {answer.status_code for answer in answers[:19]} == {422}
    assert answers[-1].status_code == 429 and "20 hand-ins a minute" in answers[-1].text
    assert served.api("cy").status_code == 200


def test_before_it_opens_there_is_only_its_title(served):
    offer(served.room, "opens: 2027-03-01\nzone: UTC\npublished: yes")
    pages = [route for route in routes(served, "students") if route[1] != "/exercises/"]
    assert codes(served.browser("cy"), pages) == {403}
    assert "opens on Mon 1 Mar" in served.send("cy", SMALL_ONLY).text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hidden", "scores"), [("score", [(4, 4), (3, 4)]), ("nothing", [(3, 3)] * 2)]
)
def test_hidden_verdicts_wait_for_the_close(served, hidden, scores):
    offer(served.room, f"{CLOSES}hidden: {hidden}\ncounts: best\npublished: yes")
    reports = [served.receipt(who, 1)["report"] for who in ("ada", "bob")]
    assert [(report["score"], report["max_score"]) for report in reports] == scores
    shown = all_that_is_shown(served, "bob")
    assert "Two numbers" in shown and "Large" not in shown and "not published" in shown
    if hidden == "nothing":
        assert reports[0] | {"file": ""} == reports[1] | {"file": ""} and "· counts" not in shown
    served.time = "2027-02-11 00:00:00"
    last = served.receipt("bob", 1)["report"]["checks"][-1]
    assert (last["name"], last["verdict"]) == ("Large", "failed")
    assert not any(secret in all_that_is_shown(served, "bob") for secret in SECRETS)


def test_a_free_try_shows_no_hidden_check(served):
    offer(served.room, "tries: 1\npublished: yes")
    report = served.hand_in("cy", UNREADABLE)["report"]
    assert "Large" not in all_that_is_shown(served, "cy")
    assert "can't read your file at line 1" in report["notes"][0]
    assert [check["hidden"] for check in report["checks"]] == [False] * 3
