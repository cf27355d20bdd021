"""The browser's row of tests/one_score: every kind of check gives the whole native report."""

import shutil
from pathlib import Path

import pytest
from routes import named_file
from shop import ANSWER, CLASSMATE, OWN_TESTS, write_shop

from benchmarks.browser import grade


@pytest.mark.parametrize("process", ["check", "submission"])
def test_cold_then_after_a_classmate(course, open_site, tmp_path, process):
    write_shop(course)
    settings = (course.exercise / "exercise.yaml").read_text()
    course.visible("exercise.yaml", f"{settings}process: {process}\n")
    expected = named_file(course) | {"file": "total.py", "protections": ["browser"]}

    page = open_site(shutil.copytree(course.root, tmp_path / "without links"))
    work = {"total.py": ANSWER, "test_mine.py": OWN_TESTS}
    first = grade(page, "total", work)
    assert first.get("report") == expected, first.get("message")
    grade(page, "total", {"total.py": CLASSMATE})
    assert grade(page, "total", work)["report"] == expected


def test_a_rule_sees_whether_recursion_happens(course, open_site):
    course.only("""
        - {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6}
        - {name: Recurses, rule: {function: total, require: recursion}}
    """)
    page = open_site(course.root)
    for test, score in (("xs", 2), ("xs is None", 1)):
        source = f"def total(xs):\n    return xs[0] + total(xs[1:]) if {test} else sum(xs)"
        answer = grade(page, "total", {"total.py": source})
        assert answer.get("report", {}).get("score") == score, answer


def test_a_package_and_tests_with_no_main_file(open_site):
    example = Path(__file__).parents[2] / "docs/example_course"
    page = open_site(example)
    for name, work, points in (("shop", "shop/*.py", 4), ("leap", "test_leap.py", 2)):
        for part, score in (("solutions", points), ("exercises", 0)):
            folder = example / part / name
            files = {str(path.relative_to(folder)): path.read_text() for path in folder.glob(work)}
            answer = grade(page, name, files)
            assert answer.get("report", {}).get("score") == score, answer
