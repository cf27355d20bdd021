"""Running `grade serve` on a Classroom's course: in this process, or as an instructor does."""

import csv
import io
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import psutil

from grader.classroom.serve.office import Office
from grader.classroom.serve.server import ServeOptions, open_office
from grader.classroom.serve.web.app import make_app
from support.commands import run_here

ROSTER = """\
student,name,email
ada,Ada Adams,ada@example.edu
bob,Bob Brown,bob@example.edu
cy,Cy Clark,cy@example.edu
dee,Dee Dunn,dee@example.edu
"""
STAFF = "name,username\nMarker One,one\nMarker Two,two\n"
SECRETS = "987650", "987654", "hidden/case"  # of the hidden case "Large"
SMALL_ONLY = "def total(xs): return sum(xs) % 1000\n"  # 3 of 4: it fails only the hidden case
UNREADABLE = "def total(xs) return sum(xs)\n"


def offer(room, terms="", roster=ROSTER):
    room.write("course/serve.yaml", "total:\n" + "".join(f"  {line}\n" for line in _lines(terms)))
    if not (room.root / "roster.csv").exists():
        room.write("roster.csv", roster)
        room.write("staff.csv", STAFF)


def _lines(text):
    return dedent(text).strip().splitlines()


def links_in(out):
    """Every link: a student's by their key, and the staff's by their name."""
    links = {}
    for name, title in (("links.csv", "student"), ("staff-links.csv", "name")):
        with (out / name).open(encoding="utf-8", newline="") as file:
            links |= {row[title]: row["link"] for row in csv.DictReader(file)}
    return links


class Served:
    """What both ways to run the server have."""

    def __init__(self, room):
        self.room, self.out, self.folder = room, room.root / "out", room.root / "out/total"

    def link(self, who):
        return links_in(self.out)[who]

    def grades(self, column="final_score"):
        """The class folder's grades, once they have caught up with the hand-ins."""
        result = run_here("review", self.folder, "--write")
        assert result.code == 0, result.said
        with (self.folder / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row[column] for row in csv.DictReader(file)}


class ServedHere(Served):
    """The server in this process, with a clock that the test sets and no socket."""

    def __init__(self, room, office, said):
        super().__init__(room)
        self.office, self.said = office, said
        self.app = make_app(office, "http://localhost", None)
        self.time = "2027-02-03 12:00:00"  # in UTC

    def browser(self, who):
        client = self.app.test_client()
        assert client.post("/link", data={"link": self.link(who)}).status_code == 303
        return client

    def api(self, who, path="", **how):
        headers = {"Authorization": f"Bearer {self.link(who).partition('#')[2]}"}
        method = "POST" if "data" in how else "GET"
        return self.app.test_client().open(
            f"/api/total{path}", method=method, headers=headers, **how
        )

    def send(self, who, source, file="total.py"):
        return self.api(who, data=source, query_string={"file": file})

    def receipt(self, who, number):
        def has_come():
            answer = self.api(who, f"/{number}")
            return answer.status_code != 429 and answer.json["state"] != "waiting"

        self.room.wait_for(has_come)
        return self.api(who, f"/{number}").json

    def hand_in(self, who, source, file="total.py"):
        answer = self.send(who, source, file)
        assert answer.status_code in (200, 201), answer.text
        return self.receipt(who, answer.json["number"])

    def upload(self, who, **files):
        data = {"files": [(io.BytesIO(text.encode()), name) for name, text in files.items()]}
        answer = self.browser(who).post("/exercises/total/", data=data)
        assert answer.status_code == 303, answer.text
        return self.receipt(who, int(answer.location.partition("?")[0].rpartition("/")[2]))

    def problems(self):
        return "\n".join(self.office.problems())


@contextmanager
def serving_here(room, terms="", roster=ROSTER):
    offer(room, terms, roster)
    root, said = room.root, []
    options = ServeOptions(
        root / "course", root / "roster.csv", root / "out", root / "staff.csv", jobs=1
    )
    with open_office(options, "http://localhost", said.append) as office:
        served = ServedHere(room, office, said)

        def now(_):
            return int(datetime.fromisoformat(f"{served.time}+00:00").timestamp())

        with patch.object(Office, "now", now):
            yield served


class ServedApart(Served):
    """The server as a process of its own, on a port that stays the same when it starts again."""

    def __init__(self, room, *options):
        super().__init__(room)
        self.port, self._options, self.process = free_port(), options, None
        self.words = ["serve", "--roster", "../roster.csv", "--out", "../out"]

    def start(self):
        command = [Path(sys.executable).with_name("grade"), *self.words, "--staff", "../staff.csv"]
        self.process = psutil.Popen(
            [*command, "--port", str(self.port), *map(str, self._options)],
            cwd=self.room.root / "course",
            env=self.room.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.first_line = self.process.stdout.readline()
        assert self.first_line.startswith("Serving"), self.first_line + self.process.stdout.read()

    def stop(self):
        """Stop it as a service manager does, and return the rest of what it said."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[0]

    def submit(self, who, source, *options):
        """Run `grade submit` where there is no copy of the course."""
        self.room.write(f"home/{who}/answer.py", source)
        words = "submit", "total", "answer.py", "--to", self.link(who), *options
        return run_here(*words, cwd=self.room.root / "home" / who)


@contextmanager
def serving_apart(room, *options, terms=""):
    offer(room, terms)
    served = ServedApart(room, *options)
    try:
        served.start()
        yield served
    finally:
        if served.process.poll() is None:
            assert "Traceback" not in served.stop()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
