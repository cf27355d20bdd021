"""`grade serve` as a process of its own, and `grade submit` against it, on loopback."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import nbformat
import pexpect
import pytest
from support.commands import run_here, run_process
from support.essays import declare_essay
from support.serving import SMALL_ONLY, offer

from grader.errors import UsageError
from grader.sandbox.launchers.native.policy import choose_policy
from grader.student.submit.links import ServerLink, parse_link, remember_link, remembered_link

SERVE = "serve", "--roster", "../roster.csv", "--out", "../out", "--port", "0"


def send(served, who, source):
    """Hand in without waiting for the verdict, and return the status."""
    address, _, token = served.link(who).partition("/link#")
    request = Request(f"{address}/api/total", source.encode(), {"Authorization": f"Bearer {token}"})
    try:
        with urlopen(request, timeout=60) as response:
            return response.status
    except HTTPError as error:
        return error.code


@pytest.mark.slow
def test_submit_prints_what_grade_does_and_exits_likewise(room, serve_apart):
    served = serve_apart(terms="tries: 2")
    assert f"at http://127.0.0.1:{served.port}" in served.first_line
    wrong = served.submit("ada", room.FIRST_ONLY, "--json")
    local = run_here(room.exercise, room.root / "home/ada/answer.py", "--json")
    assert (wrong.code, json.loads(wrong.out)) == (1, json.loads(local.out))
    room.write("home/ada/answer.py", room.RIGHT)
    right = run_here("submit", "total", "answer.py", cwd=room.root / "home/ada")  # with no --to
    assert right.code == 0 and "as Ada Adams" in right.out and "Score 4/4" in right.out
    code, said = served.submit("ada", SMALL_ONLY)
    assert code == 2 and "no tries left" in said
    code, said = run_here("submit", "totl", "answer.py", cwd=room.root / "home/ada")
    assert code == 2 and "There is: total" in said
    served.stop()
    code, said = served.submit("bob", room.RIGHT)
    assert code == 3 and "can't be reached" in said


@pytest.mark.slow
@pytest.mark.parametrize("has_copy", [True, False])
def test_submit_sends_the_work_with_its_helpers_and_nothing_else(room, serve_apart, has_copy):
    declare_essay(room)
    served, home = serve_apart(), "copy/exercises/total" if has_copy else "home"
    if has_copy:
        assert run_here("release", room.root / "copy", cwd=room.root / "course").code == 0
    code = "from adding import add\ndef total(xs): return add(xs)\n"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    for name, text in {
        "total.py": room.FIRST_ONLY,
        "second.py": code,
        "third.ipynb": nbformat.writes(notebook),
        "adding.py": "def add(xs): return sum(xs, int(open('start.txt').read()))\n",
        "start.txt": "0",
        "why.md": "Because.",
        "diary.txt": "Private.",
    }.items():
        room.write(f"{home}/{name}", text)
    for name in ("second.py", "third.ipynb"):
        words = "submit", "total", name, "--to", served.link("ada"), "--json"
        result = run_here(*words, cwd=room.root / home)
        assert json.loads(result.out)["score"] == 4, result.said
        sent = result.err.partition("Sent ")[2].partition(" as hand-in")[0]
        assert sorted(sent.split(", ")) == sorted([name, "adding.py", "start.txt", "why.md"])


@pytest.mark.slow
def test_a_key_in_watch_hands_in_after_asking(room, serve_apart, monkeypatch):
    served, copy = serve_apart(terms="tries: 3"), room.root / "copy"
    assert run_here("release", copy, cwd=room.root / "course").code == 0
    room.write("copy/exercises/total/total.py", SMALL_ONLY)
    remember_link(copy, parse_link(served.link("ada")))
    monkeypatch.setenv("TERM", "xterm")
    grade = str(Path(sys.executable).with_name("grade"))
    with pexpect.spawn(grade, ["watch"], cwd=copy, encoding="utf-8", timeout=60) as watch:
        for shown, key in [
            ("submit", "u"),
            ("Tries left: 3 of 3", "x"),
            ("hidden check", "u"),
            ("Tries left: 3 of 3", "y"),
            ("Score 3/4", "q"),
        ]:
            watch.expect_exact(shown)
            watch.send(key)
        watch.expect(pexpect.EOF)
    assert served.grades()["ada"] == "3"


@pytest.mark.parametrize(
    "host", ["example.edu", "127.0.0.1.example.edu", "localhost@example.edu", "10.0.0.1:8080"]
)
def test_a_link_goes_over_plain_http_only_to_loopback(host):
    with pytest.raises(UsageError, match="Nothing was sent"):
        parse_link(f"http://{host}/link#ab12")
    assert parse_link(f" <https://{host}/cs1/link#ab12>\n") == (f"https://{host}/cs1", "ab12")
    for loopback in ("localhost", "127.0.0.1:1", "[::1]:1"):
        assert parse_link(f"http://{loopback}/link#ab12").token == "ab12"


def test_each_course_remembers_its_own_link(tmp_path):
    first, second = ServerLink("https://one", "1"), ServerLink("https://two", "2")
    remember_link(None, first)
    assert remembered_link(tmp_path / "one") == first
    remember_link(tmp_path / "two", second)
    assert [remembered_link(it) for it in (tmp_path / "one", tmp_path / "two")] == [None, second]


@pytest.mark.slow
def test_after_kill_9_each_acknowledged_hand_in_is_graded(room, serve_apart):
    served = serve_apart("--jobs", 1)
    room.gate.mkdir()
    work = {"ada": room.HELD, "bob": SMALL_ONLY, "cy": room.FIRST_ONLY}
    assert [send(served, *each) for each in work.items()] == [201] * 3
    others = served.process.children(recursive=True)
    served.process.kill()
    served.process.communicate()
    room.wait_for_the_end_of(others)
    room.gate.rmdir()
    code, said = run_here("gradebook", served.out, "--out", room.root / "book")
    assert code == 2 and "Start `grade serve`" in said
    served.start()
    assert served.grades() == {"ada": "4", "bob": "3", "cy": "2", "dee": ""}


@pytest.mark.slow
def test_with_no_room_on_the_disk_nothing_is_acknowledged_or_lost(room, serve_apart):
    served = serve_apart("--jobs", 1, terms="tries: 1")
    served.grades()  # every process has now started, so none inherits the limit below
    room.gate.mkdir()
    assert send(served, "ada", room.HELD) == 201
    room.held_worker()
    served.process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    room.gate.rmdir()
    code, said = served.submit("bob", SMALL_ONLY)
    assert code == 3 and "There is no receipt" in said
    next(line for line in served.process.stdout if "results can't be kept" in line)
    served.process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert served.submit("bob", room.FIRST_ONLY).code == 1
    assert served.grades() == {"ada": "4", "bob": "2", "cy": "", "dee": ""}


@pytest.mark.slow
def test_the_documented_backup_restores_the_term(room, serve_apart):
    page = (Path(__file__).parents[2] / "docs/teach/server.md").read_text("utf-8")
    script = page.partition("## Backing up")[2].split("```")[1].removeprefix("sh")
    served = serve_apart()
    assert served.submit("ada", SMALL_ONLY).code == 1
    room.write("out/total/marks.csv", "student,item,points,comment\nada,bonus,0.5,\n")
    link = served.link("ada")
    subprocess.run(["sh", "-ec", script.replace("term", "out")], cwd=room.root, check=True)
    served.stop()
    served.out.rename(room.root / "lost")
    (room.root / "backup").rename(served.out)
    served.start()
    assert served.link("ada") == link and served.grades()["ada"] == "3.5"


@pytest.mark.slow
def test_it_will_not_replace_other_grades_or_share_its_folder(room, serve_apart):
    served, course = serve_apart(), room.root / "course"
    code, said = run_process(*SERVE, cwd=course)
    assert code == 2 and "another `grade serve`" in said
    served.stop()
    (served.out / "serve.sqlite").unlink()
    code, said = run_process(*SERVE, cwd=course)
    assert code == 2 and "holds grades that are not from" in said


@pytest.mark.slow
def test_it_refuses_to_start_unconfined(room, monkeypatch):
    monkeypatch.setenv("GRADE_LANDLOCK_ABI", "0")
    if choose_policy([]).user is not None:
        pytest.skip("root confines students without Landlock")
    offer(room)
    room.write("startup/sitecustomize.py", "import sys; sys.modules['wasmtime'] = None")
    code, said = run_process(
        *SERVE, cwd=room.root / "course", PYTHONPATH=str(room.root / "startup")
    )
    assert code == 2 and "students' code could read" in said


@pytest.mark.slow
def test_students_code_can_read_no_link(room, serve_apart):
    served = serve_apart()
    for name in ("out/links.csv", "out/serve.sqlite", "roster.csv"):
        source = f"def total(xs): return open({str(room.root / name)!r}, 'rb').read()\n"
        assert "PermissionError" in served.submit("ada", source).said
