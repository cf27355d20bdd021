import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OWN = """\
def add(a, b):
    return a + b  # [bold]\x1b

# Mine
def total(xs):
    return add(sum(xs), 0)
"""


@pytest.fixture
def solution(course, command, tmp_path, monkeypatch):
    """Saves a file in a self-study copy, and asks for the solution."""
    monkeypatch.setenv("COLUMNS", "80")
    course.reference()
    command("release", tmp_path / "copy", "--self-study")

    def ask(source):
        (tmp_path / "copy/exercises/total/total.py").write_bytes(source.encode())
        return command("solution", "total", cwd=tmp_path / "copy")

    return ask


def test_it_waits_for_the_hidden_checks_to_pass(solution):
    code, said = solution("def total(xs): return sum(xs) % 1000")
    assert code == 1 and "scores 2/3, and needs every check" in said and "sum(xs)" not in said


def test_short_lines_stand_side_by_side(solution):
    code, said = solution("\ufeff" + OWN.replace("\n", "\r\n"))
    rows = [(line[:38].rstrip(), line[41:].rstrip()) for line in said.splitlines()]
    assert code == 0
    assert ("# Mine", "def total(xs):") in rows and ("def add(a, b):", "(none)") in rows
    assert "[bold]\\x1b" in said


def test_long_lines_are_stacked_and_lose_nothing(solution):
    terms = " + ".join(["0"] * 30)
    _, said = solution(OWN.replace("sum(xs), 0", f"sum(xs), {terms}"))
    assert max(map(len, said.splitlines())) <= 80 and terms in " ".join(said.split())
    assert said.index("total: yours") < said.index("# Mine") < said.index("total: reference")
    assert "add: only in yours" in said


def test_what_is_missing_is_named(course, command, solution, tmp_path):
    command("release", tmp_path / "ordinary")
    code, said = command("solution", "total", cwd=tmp_path / "ordinary")
    assert code == 2 and "holds no solutions" in said
    (tmp_path / "copy/solutions/total/reference.py").unlink()
    assert "no reference" in solution(course.right)[1]
    shutil.rmtree(tmp_path / "copy/hidden_tests")
    assert "hidden_tests/total is missing" in solution(course.right)[1]


def test_the_bundled_quiz_is_marked_and_explained(command, tmp_path):
    source, copy = tmp_path / "source", tmp_path / "copy"
    for folder in ("exercises", "hidden_tests", "solutions"):
        shutil.copytree(ROOT / folder / "knowledge_check", source / folder / "knowledge_check")
    command("release", copy, "--self-study", cwd=source)
    folder = copy / "exercises/knowledge_check"
    (folder / "knowledge_check.py").write_text("ANSWERS = {1: 'b', 2: 'b', 3: 'b'}")
    code, said = command(cwd=folder)
    assert (code, said.count("b is wrong."), "is right" in said) == (1, 3, False)
    assert command("solution", cwd=folder)[0] == 1
    (folder / "knowledge_check.py").write_text("ANSWERS = {1: 'c', 2: 'a', 3: 'b'}")
    code, said = command(cwd=folder)
    assert (code, said.count("is right."), said.count("is wrong.")) == (0, 2, 1)
    labels = [line[:6] for line in command("solution", cwd=folder)[1].splitlines()]
    assert (labels.count("right "), labels.count("wrong ")) == (3, 9)
