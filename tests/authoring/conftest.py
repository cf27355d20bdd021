import json
from types import SimpleNamespace

import pytest

from grader.cli import main


@pytest.fixture
def grade_command(course, capsys, monkeypatch):
    """Run `grade` in the course's folder."""
    monkeypatch.chdir(course.root)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*args):
        with pytest.raises(SystemExit) as ended:
            main(list(args))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def solution(course):
    """Write a file in solutions/total/, which starts with a reference."""

    def write(name, text):
        return course.write(f"solutions/total/{name}", text)

    write("reference.py", course.right)
    return write


@pytest.fixture
def verified(grade_command, solution):
    """What `verify --json` finds in `total`, with the exit code."""

    def run():
        result = grade_command("verify", "total", "--json", "--jobs=1")
        [found] = json.loads(result.out)["exercises"]
        return SimpleNamespace(code=result.code, **found)

    return run
