"""A small course, and ways to run `grade class` on it as an instructor would."""

import csv
import os
import re
import subprocess
import sys
import time
import zlib
from base64 import b64decode
from pathlib import Path
from unittest.mock import patch

import psutil

from support.commands import run_here

CASES = """\
- {name: Two numbers, input: {xs: [1, 2]}, expect: 3, why: 1 + 2}
- {name: Nothing, input: {xs: []}, expect: 0, why: The empty sum}
"""
HIDDEN = "- {name: Large, input: {xs: [987650, 4]}, expect: 987654, why: 987650 + 4}\n"
# This property holds its checker up, or ends it, when a submission says so.
SWITCHES = '''
import os, pathlib, signal, tempfile, time

def test_one_number(solution):
    """One number is its own total"""
    got = solution.total([7])
    if got == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    gate = pathlib.Path({gate!r})
    if got == 7.0 and isinstance(got, float) and gate.is_dir():
        pathlib.Path(tempfile.gettempdir(), f"held.{{os.getpid()}}").touch()
        while gate.is_dir():
            time.sleep(0.02)
    assert got == 7
'''


class Classroom:
    RIGHT = "def total(xs): return sum(xs)\n"  # 4 of 4
    FIRST_ONLY = "def total(xs): return sum(xs[:1])\n"  # 2: "Nothing", and the property
    HELD = "def total(xs): return float(sum(xs))\n"  # 4, but waits while the gate is there
    KILLER = "def total(xs): return 'die' if xs == [7] else sum(xs)\n"

    def __init__(self, root):
        self.root, self.gate = root, root / "gate"
        self.exercise, self.out = root / "course/exercises/total", root / "out"
        (root / "tmp").mkdir()
        places = {"GRADE_CACHE": str(root / "cache"), "TMPDIR": str(root / "tmp")}
        self.environment = os.environ | places
        self.write("course/exercises/total/exercise.yaml", "title: Total\nfunction: total\n")
        self.write("course/exercises/total/total.py", "def total(xs): ...\n")
        self.write("course/exercises/total/cases.yaml", CASES)
        self.write("course/exercises/total/properties.py", SWITCHES.format(gate=str(self.gate)))
        self.write("course/hidden_tests/total/cases.yaml", HIDDEN)
        self.write("course/solutions/total/reference.py", self.RIGHT)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def hand_in(self, **sources):
        for student, source in sources.items():
            self.write(f"class/{student}.py", source)

    def grade(self, *options, code=0, submissions="class"):
        """Run `grade class` in this process, with one worker, and return what it said."""
        with patch.dict(os.environ, self.environment), patch("tempfile.tempdir", None):
            result = run_here(*self._words(submissions, "--jobs", "1", *options), cwd=self.root)
        assert result.code == code, result.said
        return result.said

    def grade_in_new_process(self, *options, code=0, **how):
        """Do as `grade` does, for a test of how the process starts. `how` goes to Popen."""
        process = self.start("--jobs", "1", *options, **how)
        said, _ = process.communicate(timeout=120)
        assert process.returncode == code, said
        return said

    def start(self, *options, **how):
        """Start the installed script. `python -m` would import from the current folder."""
        return subprocess.Popen(
            [Path(sys.executable).with_name("grade"), *self._words("class", *options)],
            **{"env": self.environment, "cwd": self.root} | how,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def _words(self, submissions, *options):
        return ["class", self.exercise, self.root / submissions, "--out", self.out, *options]

    def grades(self, column="score"):
        with (self.out / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row[column] for row in csv.DictReader(file)}

    def report_text(self):
        """report.html, with the students' results that are compressed in it."""
        page = (self.out / "report.html").read_text(encoding="utf-8")
        packs = re.findall('class="pack">(.*?)<', page)
        return page + "".join(zlib.decompress(b64decode(pack)).decode() for pack in packs)

    def held_worker(self):
        """The worker whose checker is waiting at the gate."""

        def held():
            pids = [int(path.suffix[1:]) for path in self.root.glob("*/grade-*/*/tmp/held.*")]
            return list(filter(psutil.pid_exists, pids))

        self.wait_for(held)
        ancestors = psutil.Process(held()[0]).parents()
        return next(each for each in ancestors if "grader.workers" in " ".join(each.cmdline()))

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def wait_for_the_end_of(self, processes):
        def ended(process):
            try:
                return process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        self.wait_for(lambda: all(map(ended, processes)))
