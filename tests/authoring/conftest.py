import json
from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def _wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture
def solution(course):
    """Write a file in solutions/total/, which starts with a reference."""

    def write(name, text):
        return course.write(f"solutions/total/{name}", text)

    write("reference.py", course.right)
    return write


@pytest.fixture
def verified(command, solution):
    """What `verify --json` finds in `total`, with the exit code."""

    def run():
        result = command("verify", "total", "--json", "--jobs=1")
        [found] = json.loads(result.out)["exercises"]
        return SimpleNamespace(code=result.code, **found)

    return run
