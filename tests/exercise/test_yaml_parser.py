"""A file means the same with and without libyaml."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from grader.exercise.yaml.loader import FastestLoader, Loader
from grader.exercise.yaml.parser import PythonLoader

ROOT = Path(__file__).parents[2]
FILES = sorted(ROOT.glob("[ehs]*/*/*.yaml"))
REFUSED = "refused"
EDITS = [*"\t\t \n\r\x85\u2028\xa0?:,[]{}#|>'\"%-\\", "\n\ufeff", ": ", "!!str ", "&a ", "*a"]


def read(text, loader):
    try:
        return yaml.load(text, loader)
    except yaml.YAMLError:
        return REFUSED


@pytest.mark.parametrize(
    "text, value",
    [
        ("{q: How much?, r: a ? b}", {"q": "How much?", "r": "a ? b"}),
        ("[http://a/b?c=1, a:b]", ["http://a/b?c=1", "a:b"]),
        ("a:\tb\t# note\nc: [1,\t2]\t\n", {"a": "b", "c": [1, 2]}),
        ("a: b\tc\n \td", {"a": "b\tc d"}),
        ("a: !!str\t1", {"a": "1"}),
        ("a: |\t# note\n  b\tc\n", {"a": "b\tc\n"}),
        ("a: 1\n\ufeff# another file\nb: 2", {"a": 1, "b": 2}),
        ("a: !", {"a": ""}),
        ("a: b\n\tc", REFUSED),
        ("a: |\n  \tb", REFUSED),
        ("{a:[1]}", REFUSED),
        ('"\\ud800"', REFUSED),
        ('"\\UFFFFFFFF"', REFUSED),
        ("%YAML 1.3\n---\na", REFUSED),
    ],
)
def test_where_pyyamls_own_parser_would_differ(text, value):
    assert read(text, PythonLoader) == read(text, FastestLoader) == value


def test_edited_lines_of_the_course_read_alike():
    chance = random.Random(0)
    lines = [line for path in FILES for line in path.read_text("utf-8").splitlines(keepends=True)]
    for _ in range(2000):
        start = chance.randrange(len(lines))
        text = "".join(lines[start : start + 2])
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(text))
            text = text[:at] + chance.choice(EDITS) + text[at:]
        assert read(text, PythonLoader) == read(text, FastestLoader), text


def test_the_course_and_the_limits_without_libyaml():
    script = """if True:
        import sys
        sys.modules["yaml._yaml"] = None
        import yaml
        from grader.exercise.yaml.loader import Loader
        assert not yaml.__with_libyaml__
        for path in sys.argv[1:]:
            print(ascii(yaml.load(open(path, "rb").read(), Loader)))
        yaml.load("- " * 5000, Loader)
    """
    command = [sys.executable, "-c", script, *FILES]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.stdout.splitlines() == [ascii(yaml.load(f.read_bytes(), Loader)) for f in FILES]
    assert "nested more than 200 deep" in run.stderr
