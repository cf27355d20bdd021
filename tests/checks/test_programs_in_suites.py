"""Tests and properties that run the student's file."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.marks import first_is_quick

from grader import ExerciseError
from grader.site.portability import warnings_for

RIGHT = """\
import os, sys
if len(sys.argv) > 2:
    sys.exit("Too many")
if "GREETING" in os.environ:
    print(os.environ["GREETING"])
result = int(os.environ.get("START", 0))
while number := int(input("Number: ")):
    result += number
print(result)
for name in sys.argv[1:]:
    log = open(name, "a")
    print(result, file=log)
"""
GUARDED = 'if __name__ == "__main__":\n' + re.sub(r"(?m)^(?=.)", "    ", RIGHT)
ANSWERS = {
    "right": RIGHT,
    "behind a guard": GUARDED,
    "crashes at the end": f"{RIGHT}1 / 0",
    "reads past its input": f"{RIGHT}input()",
    "empty": "",
}


@pytest.fixture
def script(course):
    course.only()
    course.visible("exercise.yaml", "title: Script")
    course.visible("total.py", "")
    return course


def passed_by_plain_pytest(folder, source):
    (folder / "total.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "-rp", "--tb=no", "--disable-plugin-autoload"]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return re.findall(r"PASSED test_it.py::(\w+)", done.stdout)


@pytest.mark.parametrize("answer", first_is_quick(ANSWERS))
def test_each_way_to_run_it_agrees_with_plain_pytest(script, tmp_path, answer):
    script.visible("test_it.py", (Path(__file__).parent / "suites/running.py").read_text())
    plain = passed_by_plain_pytest(
        shutil.copytree(script.exercise, tmp_path / "plain"), ANSWERS[answer]
    )
    if answer != "right":
        script.reference(RIGHT)
    report = script.grade(ANSWERS[answer])
    assert [check.name for check in report.checks if not check.failed] == plain
    assert (len(plain) == len(report.checks)) == (answer == "right")
    assert report.notes == ["Your file is empty. Did you save it?"] * (answer == "empty")


@pytest.mark.parametrize("settings", ["", "function: total", "process: submission"])
def test_a_reload_that_crashes_fails(script, settings):
    script.visible("exercise.yaml", f"title: Script\n{settings}")
    script.visible(
        "test_it.py",
        """
        import importlib, io, total
        def test_it(monkeypatch, capsys):
            monkeypatch.setattr("sys.stdin", io.StringIO("4"))
            importlib.reload(total)
            assert capsys.readouterr().out == "4\\n"
        """,
    )
    assert script.verdicts("print(input())") == ["passed"]
    assert script.verdicts("print(input())\ninput()") == ["error"]
    [check] = script.grade("print(input())\n1 / 0").checks
    assert "ZeroDivisionError" in check.message and check.detail.traceback[0].place == "line 2"


def test_a_script_is_not_run_before_the_test_runs_it(script):
    script.visible(
        "test_it.py",
        """
        import subprocess
        def test_it():
            subprocess.run(["python", "total.py"], check=True)
            assert open("log.txt").read() == "x"
        """,
    )
    assert script.verdicts("open('log.txt', 'a').write('x')") == ["passed"]
    [check] = script.grade("print('Hello')\nopen('log.txt', 'a').write('y')").checks
    assert str(check.detail.terminal) == "$ python total.py\nHello"


def test_the_file_as_a_command(script):
    script.visible(
        "test_it.py",
        """
        from subprocess import getoutput
        def test_it():
            assert getoutput('./total.py "a < b" c') == "['a < b', 'c']"
        """,
    )
    assert script.verdicts("import sys; print(sys.argv[1:])") == ["passed"]
    assert script.verdicts("print([])") == ["failed"]


def test_a_script_that_a_package_of_the_course_reloads(script):
    script.visible("tools/__init__.py", "")
    script.visible(
        "tools/running.py",
        """
        import importlib, sys
        def output_of(name):
            importlib.reload(importlib.import_module(name))
            return sys.stdout.getvalue()
        """,
    )
    script.visible(
        "test_it.py",
        """
        from tools.running import output_of
        def test_it(monkeypatch):
            monkeypatch.setattr("builtins.input", lambda: "a")
            assert output_of("total") == "a\\na\\n"
        """,
    )
    report = script.grade("print(input())")
    assert report.passed and report.notes == []


def test_a_run_while_the_tests_are_collected(script):
    script.visible(
        "test_it.py",
        """
        import subprocess
        OUTPUT = subprocess.check_output(["python", "total.py"], text=True)
        def test_it():
            assert OUTPUT == subprocess.check_output(["python", "total.py"], text=True) == "1\\n"
        """,
    )
    assert [script.verdicts(f"print({n})") for n in (1, 2)] == [["passed"], ["failed"]]


@pytest.mark.parametrize(
    "body, reason",
    [
        ("run(['python', '-c', 'import total'])", "only `python total.py"),
        ("run(['python', 'other.py'])", "only `python total.py"),
        ("run('echo 1 | python total.py', shell=True)", "no shell"),
        ("run(['python', 'total.py'], cwd='/')", "`cwd` must be"),
        ("run(['python', 'total.py', __file__])", "under `data`"),
        ("run(['python', 'total.py'], preexec_fn=print)", "preexec_fn"),
        ("open('total.py', 'a').write('#'); run(['python', 'total.py'])", "own version"),
        ("Popen(['python', 'total.py'], stdin=PIPE, stdout=PIPE).stdout.read(1)", "take turns"),
        ("p = Popen(['python', 'total.py'], stdin=PIPE); p.poll()", "take turns"),
        ("Popen(['python', 'total.py']).pid", "no `pid`"),
        ("import os; os.system('python total.py')", "can't start a process"),
        ("sys.stdin = open('total.py'); runpy.run_path('total.py')", "io.StringIO"),
    ],
)
def test_what_cannot_be_done_is_the_authors_error_even_if_it_is_caught(script, body, reason):
    header = "import runpy, sys\nfrom subprocess import *\n"
    script.visible("test_it.py", f"{header}def test_it():\n  try: {body}\n  except Exception: pass")
    script.reference("input()")
    with pytest.raises(ExerciseError, match=re.escape(reason)):
        script.grade("input()")


def test_a_site_warns_of_subprocess_only_outside_a_suite(script):
    script.visible("test_it.py", "import subprocess\ndef test_it(): subprocess.run('./total.py')")
    script.reference("import subprocess")
    [warning] = warnings_for(script.root, ())
    assert warning.startswith("solutions/total/reference.py imports subprocess")


PROPERTY = """
    from hypothesis import given, settings, strategies as st

    @settings(max_examples=20)
    @given(numbers=st.lists(st.integers(1, 100)))
    def test_sum(program, reference_program, numbers):
        run = program(args=["log.txt"], stdin=[*numbers, 0], files={"log.txt": "old\\n"})
        assert (run.prints, run.exit) == (f"{sum(numbers)}\\n", 0)
        assert run.writes == {"log.txt": f"old\\n{sum(numbers)}\\n"}
        assert program(args=["new.txt"], stdin="0").writes == {"new.txt": "0\\n"}
        assert program(args=[1, 2]) == reference_program(args=[1, 2])
"""


def test_a_property_runs_the_program(script):
    script.hidden("properties.py", PROPERTY)
    script.reference(RIGHT)
    assert script.verdicts(GUARDED) == ["passed"]
    assert script.verdicts(f"{RIGHT}1 / 0") == ["error"]


def test_a_failing_property_shows_its_smallest_run(script):
    visible = PROPERTY.replace("reference_program, ", "").replace("reference_", "")
    script.visible("properties.py", visible)
    [check] = script.grade(RIGHT.replace("+= number", "+= min(number, 30)")).checks
    assert str(check.detail.terminal) == "$ python total.py log.txt\nNumber: 31\nNumber: 0\n30"


@pytest.mark.parametrize(
    "call, reason",
    [
        ("program(args='a b')", "takes a list"),
        ("program(files={'../x': ''})", "inside the program's folder"),
        ("solution.provide(RATE=2); program()", "doesn't reach"),
    ],
)
def test_a_property_that_misuses_the_program(script, call, reason):
    script.visible("provided.py", "RATE = 1")
    script.visible("properties.py", f"def test_it(solution, program): {call}")
    with pytest.raises(ExerciseError, match=reason):
        script.grade("")
