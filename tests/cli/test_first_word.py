import json

import pytest

from grader.cli import init


def add_exercise(course, name):
    course.write(f"exercises/{name}/exercise.yaml", "title: Other\nfunction: f\norder: 1")
    course.write(f"exercises/{name}/{name}.py", "def f(): return 1")
    course.write(f"exercises/{name}/cases.yaml", "- {name: One, expect: 1}")


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("wacth", "grade watch"),
        ("hnit", "grade hint"),
        ("LIST", "grade list"),
        ("help", "grade --help"),
        ("totl", "total"),
    ],
)
def test_a_slip_gets_a_suggestion(command, word, meant):
    code, said = command(word)
    assert code == 2 and f"Did you mean `{meant}`?" in said


@pytest.mark.parametrize("name", ["lists", "reset", "2"])
def test_an_exercises_name_comes_first(course, command, name):
    add_exercise(course, name)
    assert json.loads(command(name, "--json")[1])["exercise"] == name


def test_an_exercise_goes_by_its_number_in_the_list(course, command):
    add_exercise(course, "zebra")
    assert json.loads(command("2", "--json")[1])["exercise"] == "total"
    for number in ("0", "3"):
        assert "numbers them from 1 to 2" in command(number)[1]


def test_init_inside_the_course_says_what_was_meant(course, command, monkeypatch):
    monkeypatch.setattr(init, "bundled_copy", lambda _: {"exercises/README.md": b"Hello"})
    code, said = command("init", "course")
    assert code == 0 and "the one that you are in: grade init .\n" in said
    assert (course.root / "course/exercises/README.md").is_file()
    assert "Note" not in command("init", "other")[1]
