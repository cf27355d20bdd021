"""The main commands as real processes, for systems on which the rest of the tests can't run.

Every process is started anew there, so each test does much with few checks.
"""

import csv
import json
import os
import sys
import zipfile

import pytest
from support.commands import run_process

from grader.course import load_exercise
from grader.sandbox.launchers import wasm

pytestmark = pytest.mark.slow

WRONG = '"""Zoë forgot the rest → add them all."""\ndef total(xs):\n    return xs[0]\n'
ONE_CASE = "- {name: Größe →, input: {xs: [1, 2]}, expect: 3}"


@pytest.fixture
def grade(course, monkeypatch):
    """Runs a command in the course's folder. Gives its output, if it has the exit code."""
    monkeypatch.setenv("GRADE_LAUNCHER", "native")  # a single file is graded as a student's is

    def run(*args, code=0, cwd=course.root):
        result = run_process(*args, cwd=cwd)
        assert result.code == code, result.said
        return result.said

    return run


@pytest.fixture
def checks(course, grade):
    """Grades a source that fails, or with `code=0` passes. Gives the report's checks."""

    def run(source, code=1):
        answer = course.write("handed in/Zoë.py", source)
        return json.loads(grade("total", answer, "--json", code=code))["checks"]

    return run


def verdicts(checks):
    return [check["verdict"] for check in checks]


def scores(folder):
    with open(folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row["final_score"] for row in csv.DictReader(file)}


def test_a_failure_is_explained_and_its_mistake_named(course, grade):
    course.only(ONE_CASE)
    course.reference()
    course.write("solutions/total/mistakes/first.py", WRONG)
    said = grade("total", course.write("mine.py", WRONG.replace("\n", "\r\n")), code=1)
    assert "total([1, 2])" in said and "add them all" in said


def test_the_limits_and_a_check_s_own_folder(course, checks):
    course.configure("limits: {seconds: 1, memory_mb: 128}")
    names = "spin", "grow", "leave", "home"
    course.only("\n".join(f"- {{name: {n}, input: {{xs: {n}}}, expect: 1}}" for n in names))
    source = """
        import getpass, os, pathlib, tempfile, time
        def total(xs):
            while xs == "spin": pass
            if xs == "grow":
                kept = b"x" * (300 << 20)
                time.sleep(2)
            if xs == "leave": os._exit(7)
            places = pathlib.Path.home(), tempfile.gettempdir()
            at_home = all(os.path.samefile(place, ".") for place in places)
            return int(at_home and getpass.getuser() == "student")
    """
    assert verdicts(checks(source)) == ["timeout", "memory", "crashed", "passed"]


def test_a_property(course, checks):
    course.only()
    course.visible(
        "properties.py",
        """
        from hypothesis import given, strategies as st
        @given(xs=st.lists(st.integers()))
        def test_sums(solution, xs):
            assert solution.total(xs) == sum(xs)
        """,
    )
    assert verdicts(checks(course.right, code=0)) == ["passed"]


def test_a_pytest_suite(course, checks):
    course.only()
    course.visible(
        "test_total.py",
        """
        from total import total
        def test_file_and_prints(tmp_path, capsys):
            (tmp_path / "xs.txt").write_text("1\\n2\\n")
            assert total(tmp_path / "xs.txt") == 3
            assert capsys.readouterr().out == "3 €\\n"
        """,
    )
    source = "def total(p):\n    n = sum(map(int, open(p)))\n    print(n, '€')\n    return n"
    assert verdicts(checks(source, code=0)) == ["passed"]


def test_a_program_and_a_doctest(course, checks):
    course.only("""
        - name: Program
          run: {stdin: "é\\n", files: {in/a.txt: "1\\n2\\n"}}
          prints: "é\\n1\\n2\\n"
          writes: {out.txt: "1\\n2\\n"}
        - name: Doctest
          doctest: |
            >>> print(total([1]), total([2]), sep="\\n")
            1
            2
    """)
    source = """
        total = sum
        if __name__ == "__main__":
            text = open("in/a.txt").read()
            print(input(), text, sep="\\n", end="")
            with open("out.txt", "w") as file: file.write(text)
    """
    assert verdicts(checks(source, code=0)) == ["passed", "passed"]


def test_a_notebook(course, grade):
    course.only(ONE_CASE)
    cells = [{"cell_type": "code", "source": text} for text in ("%time x = 'é'", course.right)]
    notebook = course.write("mine.ipynb", json.dumps({"cells": cells, "nbformat": 4}))
    assert json.loads(grade("total", notebook, "--json"))["score"] == 1


def test_new_and_verify(grade, tmp_path):
    grade("new", "marks", "--kind", "doctest", cwd=tmp_path)
    assert "marks" in grade("verify", cwd=tmp_path)


def test_from_a_release_to_a_student_s_commands(course, grade, tmp_path):
    course.only(ONE_CASE)
    course.configure("hints: [Try sum.]")
    course.reference()
    copy = tmp_path / "my course"
    grade("release", copy)
    assert "total" in grade("list", cwd=copy)
    assert "Try sum." in grade("hint", "total", cwd=copy)
    stub = load_exercise(copy / "exercises/total").stub
    stub.write_text(course.right)
    grade("total", cwd=copy)
    grade("reset", "total", cwd=copy)
    assert "return 0" in stub.read_text()


def test_from_a_class_to_its_marks_and_a_gradebook(course, grade, tmp_path):
    course.only(ONE_CASE)
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as download:
        download.writestr("Zoë/total.py", course.right)
        download.writestr("con/total.py", WRONG)  # no file can be called that on Windows
    out = tmp_path / "results"
    for _ in range(2):
        grade("class", "total", download.filename, "--out", out, "--allow-unconfined", "--jobs", 1)
    assert scores(out) == {"Zoë": "1", "con": "0"}
    assert len(os.listdir(out / "feedback")) == 2
    marks = "student,item,points,comment\r\nZoë,total,0.5,Très bien →\r\n"
    (out / "marks.csv").write_bytes(marks.encode("utf-8-sig"))
    grade("review", out, "--write")
    assert scores(out) == {"Zoë": "0.5", "con": "0"}
    grade("gradebook", out, "--out", tmp_path / "term")
    assert "Zoë".encode() in (tmp_path / "term/gradebook.csv").read_bytes()


def test_gradescope_s_scripts_have_unix_line_ends(course, grade, tmp_path):
    course.only(ONE_CASE)
    course.reference()
    grade("gradescope", "total", "--out", tmp_path / "image.zip")
    with zipfile.ZipFile(tmp_path / "image.zip") as image:
        assert b"\r" not in image.read("setup.sh")
        assert "course/exercises/total/cases.yaml" in image.namelist()


@pytest.mark.skipif(sys.platform == "linux", reason="the kernel confines")
def test_doctor_says_that_files_and_keys_are_open(command, monkeypatch):
    monkeypatch.setattr(wasm, "is_installed", lambda: False)
    code, said = command("doctor")
    assert code == 1 and "WebAssembly" in said
    assert "MISSING  Hidden tests" in said and "MISSING  Keys in" in said
    assert "holds    Time is limited" in said and "UNKNOWN" not in said


@pytest.mark.skipif(sys.platform == "linux", reason="the kernel confines")
@pytest.mark.skipif(not wasm.is_installed(), reason="needs the wasm extra")
def test_a_class_is_confined_by_webassembly(course, grade, tmp_path):
    course.only(ONE_CASE)
    thief = f"exec(open({str(course.reference())!r}).read())"
    course.write("work/honest/total.py", course.right)
    course.write("work/thief/total.py", thief)
    grade("class", "total", "work", "--out", tmp_path / "results", "--jobs", 1)
    assert scores(tmp_path / "results") == {"honest": "1", "thief": "0"}
