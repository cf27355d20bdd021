import re
import shlex
from pathlib import Path

import pytest

GUIDE = Path(__file__).parents[2] / "docs/write/authoring.md"
BLOCK = re.compile(r"(?:^`([^`\n]+)`\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)


@pytest.mark.slow
def test_the_guide_from_an_empty_folder(command, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    codes = []
    for file, language, text in BLOCK.findall(GUIDE.read_text("utf-8")):
        if language != "console":
            Path(file).write_text(text, "utf-8")
            continue
        for step in text.split("$ ")[1:]:
            line, *shown = step.splitlines()
            program, *args = shlex.split(line)
            if program == "rm":
                for path in args:
                    Path(path).unlink()
                continue
            result = command(*args, cwd=tmp_path / "empty")
            codes.append(result.code)
            assert [line for line in shown if line not in result.out] == [], result
    assert codes == [0, 0, 0, 0, 1, 0, 0, 1]


def test_new_joins_the_course_around_it(course, command):
    assert command("new", "exercises/word_count/", cwd=course.exercise).code == 0
    assert "# Word count" in (course.root / "exercises/word_count/README.md").read_text()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("total", "exists already"),
        *((name, "can't name a Python module") for name in ("a-b", "../up", "1st", "class", "")),
        *((name, "Choose another name") for name in ("statistics", "yaml", "provided", "test_a")),
    ],
)
def test_new_refuses_a_name_and_writes_nothing(course, command, name, message):
    before = sorted(course.root.rglob("*"))
    result = command("new", name)
    assert result.code == 2 and message in result.err
    assert sorted(course.root.rglob("*")) == before
