"""One submission, one score, for cases with frames. The shop can't have them: a browser runs it."""

import pytest
from routes import command, comparable

pytestmark = pytest.mark.slow

CASES = """
    - name: A refund
      input: {xs: !frame refund.csv}
      expect: !frame {price: [0]}
    - name: No rows
      input: {xs: !frame {price: []}}
      expect: !frame {price: [0]}
"""
ANSWER = "def total(xs):\n    return xs.sum().to_frame().T if len(xs) else xs\n"


def test_alone_in_a_class_on_another_launcher_and_after_an_edit(course, monkeypatch):
    course.configure("process: submission")
    course.only(CASES)
    course.visible("refund.csv", "price\n4\n-4\n")
    file = course.write("class/bob/total.py", ANSWER)

    def in_class():
        command("class", course.exercise, "class", "--out", "out", "--jobs", 1, cwd=course.root)
        return comparable((course.root / "out/results/bob.json").read_bytes())

    report = in_class()
    assert [check["verdict"] for check in report["checks"]] == ["passed", "failed"]
    with monkeypatch.context() as patch:
        patch.setenv("GRADE_LAUNCHER", "subprocess")
        alone = comparable(command(course.exercise, file, "--json", cwd=course.root))
    assert alone == report | {"protections": alone["protections"]}

    course.visible("refund.csv", "price\n4\n-3\n")
    assert [check["verdict"] for check in in_class()["checks"]] == ["failed", "failed"]
