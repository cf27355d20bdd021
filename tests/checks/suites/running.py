"""Every way to run a script. It is graded, and run by plain pytest, on several answers.

The script asks for numbers until it gets a 0, and prints their sum. Given a file's name, it adds
the sum to that file too. With more arguments it fails.
"""

import importlib
import io
import os
import runpy
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE, Popen
from unittest import mock

import pytest

SCRIPT = Path(__file__).with_name("total.py")
PROMPTS = "Number: " * 3


@pytest.fixture(autouse=True)
def as_if_never_imported(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["total.py"])
    sys.modules.pop("total", None)


def run(*args, typed="1\n2\n0\n", **options):
    command = [sys.executable, SCRIPT, *args]
    return subprocess.run(command, input=typed, capture_output=True, text=True, **options)


def test_run():
    done = run(timeout=5)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{PROMPTS}3\n", "")


def test_two_runs_share_nothing():
    assert [run(typed=f"{n}\n0").stdout.split()[-1] for n in (4, 5)] == ["4", "5"]


def test_check_output_in_bytes():
    command = ["python3", "-u", "total.py"]
    assert subprocess.check_output(command, input=b"7\n0\n", cwd=SCRIPT.parent).endswith(b" 7\n")


def test_a_shell_and_a_module():
    options = {"shell": True, "input": "7\n0\n", "text": True, "cwd": SCRIPT.parent}
    assert subprocess.check_output("python -m total", **options).endswith(" 7\n")


def test_input_from_a_file_in_a_shell(tmp_path):
    (tmp_path / "in.txt").write_text("7\n0\n")
    status, said = subprocess.getstatusoutput(f"python {SCRIPT} < {tmp_path}/in.txt")
    assert (status, said) == (0, "Number: Number: 7")


def test_communicate():
    with Popen(["python", SCRIPT], stdin=PIPE, stdout=PIPE, encoding="utf-8") as process:
        assert process.communicate("1\n2\n0\n") == (f"{PROMPTS}3\n", None)
    assert process.returncode == 0


def test_pipes_by_hand():
    with Popen([sys.executable, SCRIPT], stdin=PIPE, stdout=PIPE) as process:
        process.stdin.write(b"8\n0\n")
        process.stdin.close()
        assert process.stdout.readline().endswith(b" 8\n")
        assert process.wait() == 0


def test_failure():
    with pytest.raises(subprocess.CalledProcessError) as caught:
        run("a", "b", check=True)
    assert (caught.value.returncode, caught.value.stderr) == (1, "Too many\n")


def test_a_traceback():
    done = run(typed="1\n")
    assert done.returncode == 1 and done.stderr.startswith("Traceback")
    assert done.stderr.splitlines()[-1] == "EOFError: EOF when reading a line"


def test_files(tmp_path):
    run("log.txt", cwd=tmp_path)
    run(tmp_path / "log.txt", typed="9\n0\n")
    assert (tmp_path / "log.txt").read_text() == "3\n9\n"


def test_streams_that_are_files(tmp_path):
    (tmp_path / "in").write_text("6\n0\n")
    with open(tmp_path / "in") as typed, open(tmp_path / "out", "w") as printed:
        assert subprocess.call([sys.executable, SCRIPT], stdin=typed, stdout=printed) == 0
    assert (tmp_path / "out").read_text().endswith(" 6\n")


def test_environment(monkeypatch):
    assert run(env={**os.environ, "START": "10"}).stdout.endswith(" 13\n")
    assert run().stdout.endswith(" 3\n")
    monkeypatch.setenv("START", "20")
    assert run().stdout.endswith(" 23\n")


def test_a_process_has_none_of_the_tests_patches(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "0")
    assert run().stdout.endswith(" 3\n")


def test_run_path(capsys):
    with mock.patch("builtins.input", side_effect=["4", "5", "0"]):
        names = runpy.run_path(str(SCRIPT), run_name="__main__")
    assert (capsys.readouterr().out, names["result"]) == ("9\n", 9)


def test_run_module(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n2\n0\n"))
    runpy.run_module("total", run_name="__main__")
    assert capsys.readouterr().out == f"{PROMPTS}3\n"


def test_system_exit():
    sys.argv += ["a", "b"]
    with pytest.raises(SystemExit) as caught:
        runpy.run_path(SCRIPT, run_name="__main__")
    assert caught.value.code == "Too many"


def test_prints_keep_their_order(monkeypatch, capsys):
    monkeypatch.setenv("GREETING", "Hello")
    monkeypatch.setattr("builtins.input", lambda prompt: print(prompt, end="") or "0")
    runpy.run_path(SCRIPT, run_name="__main__")
    assert capsys.readouterr().out == "Hello\nNumber: 0\n"


def test_first_import(capsys):
    with mock.patch("builtins.input", side_effect=["4", "0"]):
        importlib.import_module("total")
    assert capsys.readouterr().out == "4\n"


def test_reload_and_import_again(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n0\n2\n0\n3\n0\n"))
    importlib.reload(importlib.import_module("total"))
    del sys.modules["total"]
    assert importlib.import_module("total").result == 3
    assert capsys.readouterr().out.replace("Number: ", "") == "1\n2\n3\n"
