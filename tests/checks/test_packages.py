"""Work of several files: checks get the student's modules, and never the stub's."""

import json
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from support.marks import slow

from grader import grade
from grader.errors import ExerciseError, UsageError
from grader.student.watched import WatchedExercise

EXAMPLE = Path(__file__).parents[2] / "docs/example_course"

CART = """
from . import prices
RATE = 2
class Full(Exception): pass
class Cart:
    def __init__(self, n): self.n = n
    def __eq__(self, other): return self.n == other.n
def total(items):
    if len(items) > 3: raise Full
    return sum(prices.of(item) for item in items)
"""
RIGHT = {
    "shop/__init__.py": "from .cart import total\n",
    "shop/cart.py": CART,
    "shop/prices.py": "def of(item):\n    return len(item)\n",
}
WRONG = RIGHT | {"shop/prices.py": "def of(item):\n    return 1\n"}

SUITE = """
import doctest, importlib, pytest
from unittest import mock
import shop.cart
import shop.prices as prices
from shop import cart
from shop.cart import Cart, Full, total

def test_import(): assert shop.cart.total(["ab"]) == 2
def test_from_module(): assert total(["ab"]) == 2
def test_from_package(): assert cart.total(["ab"]) == 2 and cart is shop.cart
def test_passed_on(): assert shop.total(["ab"]) == 2
def test_alias(): assert prices.of("abc") == 3
def test_by_name(): assert importlib.import_module("shop.prices").of("abc") == 3
def test_source(): assert "len" in open(prices.__file__).read()
def test_patch():
    with mock.patch("shop.prices.of", return_value=7):
        assert total(["a"]) == 7
    assert total(["ab"]) == 2
def test_monkeypatch(monkeypatch):
    monkeypatch.setattr("shop.cart.RATE", 5)
    assert cart.RATE == 5
    importlib.reload(cart)
    assert cart.RATE == 2 and cart.total(["ab"]) == 2
def test_classes():
    assert Cart(1) == Cart(1)
    with pytest.raises(Full):
        total("abcd")
    assert total(["ab"]) == 2
"""
PROPERTIES = """
import shop.cart
from shop import prices
from shop.cart import total

def test_loaded_early(solution): assert total(["ab"]) == shop.cart.total(["ab"]) == 2
def test_a_module(solution): assert prices.of("ab") == 2
def test_imported_late(files):
    from shop.prices import of
    assert of("ab") == 2 and "shop/cart.py" in files
"""
CASES = """
- {name: A call, input: {items: [ab]}, expect: 2}
- {name: An example, doctest: ">>> from shop import cart\\n>>> cart.total(['ab'])\\n2"}
"""


def put(course, folder, files):
    for name, text in files.items():
        course.write(f"{folder}/{name}", text)
    return course.root / folder


@pytest.fixture
def course(course):
    course.only(CASES)
    course.visible("exercise.yaml", "title: Shop\nfiles: [shop/]\nfunction: shop.cart.total\n")
    course.visible("total.py", "")
    course.reference("")
    put(course, "solutions/total", RIGHT)
    put(course, "exercises/total", WRONG)
    return course


def verdicts(course, path):
    return {check.name: check.verdict for check in grade(course.exercise, path).checks}


@pytest.mark.parametrize("files", ["[shop]", slow(json.dumps(list(RIGHT)))])
def test_every_kind_of_check_gets_the_students_modules(course, files):
    course.visible("exercise.yaml", f"title: Shop\nfiles: {files}\nfunction: shop.cart.total\n")
    course.visible("test_shop.py", SUITE)
    course.visible("properties.py", PROPERTIES)
    right = verdicts(course, put(course, "right", RIGHT))
    assert len(right) == 15 and set(right.values()) == {"passed"}, right
    put(course, "exercises/total", RIGHT)
    wrong = verdicts(course, put(course, "wrong", WRONG))
    assert set(wrong.values()) == {"failed"}, wrong


def test_one_declared_file_in_the_authors_package(course):
    course.only()
    course.visible("exercise.yaml", "title: Shop\nfiles: [shop/prices.py]\n")
    course.visible("test_shop.py", "import shop\ndef test(): assert shop.total(['ab']) == 2\n")
    shutil.rmtree(course.root / "solutions")
    for files, verdict in ((RIGHT, "passed"), (WRONG, "failed")):
        folder = put(course, verdict, {"total.py": "", "shop/prices.py": files["shop/prices.py"]})
        assert verdicts(course, folder) == {"test": verdict}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"shop/prices.py": None}, "prices"),
        ({"shop/prices.py": "def of(:\n"}, "SyntaxError"),
        ({"shop/cart.py": "", "shop/__init__.py": ""}, "doesn't define"),
        (dict.fromkeys(RIGHT), "shop"),
    ],
)
def test_what_is_missing_is_not_taken_from_the_stub(course, change, said):
    put(course, "exercises/total", RIGHT)
    course.only(CASES.splitlines()[1])
    course.visible("test_shop.py", "from shop.cart import total\ndef test(): total([])\n")
    files = {name: text for name, text in (RIGHT | change).items() if text is not None}
    report = grade(course.exercise, put(course, "work", files | {"total.py": ""}))
    assert [check.verdict for check in report.checks] == ["error", "error"]
    assert all(said in check.message for check in report.checks), report.checks


def test_a_check_cannot_run_a_modules_source(course):
    course.only()
    run = "exec(open(shop.prices.__file__).read(), {})"
    course.visible("test_shop.py", f"import shop.prices\ndef test(): {run}\n")
    with pytest.raises(ExerciseError, match="can't run the student's file"):
        grade(course.exercise, put(course, "work", RIGHT))


@pytest.fixture
def example(tmp_path):
    for part in ("exercises", "hidden_tests", "solutions"):
        shutil.copytree(EXAMPLE / part / "shop", tmp_path / "example" / part / "shop")
    return tmp_path / "example"


def zipped(path, folder, prefix):
    with zipfile.ZipFile(path, "w") as archive:
        for file in folder.glob("*.py"):
            saved_on_windows = b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n")
            archive.writestr(prefix + file.name, saved_on_windows)
    return path


def test_a_package_with_no_main_file_however_it_is_handed_in(example, tmp_path):
    exercise = example / "exercises/shop"
    package = shutil.copytree(example / "solutions/shop/shop", tmp_path / "ada/shop")
    prefixes = "shop/", "homework 3/shop/", "shop/shop/"
    zips = [zipped(tmp_path / f"{n}.zip", package, prefix) for n, prefix in enumerate(prefixes)]
    for path in (package.parent, package, package / "cart.py", *zips):
        report = grade(exercise, path)
        assert (report.score, report.notes) == (4, []), path
    with pytest.raises(UsageError, match="no folder shop/"):
        grade(exercise, zipped(tmp_path / "loose.zip", package, ""))
    shutil.copytree(exercise / "shop", tmp_path / "ada/old/shop")
    with pytest.raises(UsageError, match="several versions"):
        grade(exercise, tmp_path / "ada")


def test_one_declared_file_in_a_package_of_the_exercises_name(example, tmp_path):
    exercise, reference = example / "exercises/shop", example / "solutions/shop/shop"
    settings = exercise / "exercise.yaml"
    settings.write_text(settings.read_text().replace("[shop/]", "[shop/cart.py]"))
    shutil.copy(reference / "prices.py", exercise / "shop")
    (tmp_path / "work/shop").mkdir(parents=True)
    for package, score in ((reference, 4), (exercise / "shop", 1)):  # 1 is for the given prices.py
        shutil.copy(package / "cart.py", tmp_path / "work/shop")
        assert grade(exercise, tmp_path / "work").score == score


@pytest.mark.slow
def test_a_class_hands_in_folders_and_zips(example, tmp_path, command):
    package, download = example / "solutions/shop/shop", tmp_path / "download"
    shutil.copytree(package, download / "ada/shop")
    shutil.copytree(example / "exercises/shop", download / "bob/shop")
    zipped(download / "cy.zip", package, "shop/")
    command("class", "shop", download, "--out", tmp_path / "out", cwd=example)
    rows = [row.split(",") for row in (tmp_path / "out/grades.csv").read_text().splitlines()]
    score = rows[0].index("score")
    assert {row[0]: row[score] for row in rows[1:]} == {"ada": "4", "bob": "0", "cy": "4"}


def test_watch_sees_an_edit_to_any_file(example):
    with closing(WatchedExercise(example / "exercises/shop")) as watched:
        for file, score in (("__init__.py", 0), ("prices.py", 1), ("cart.py", 4)):
            shutil.copy(example / "solutions/shop/shop" / file, watched.folder / "shop")
            assert watched.refresh() and watched.report.score == score


def test_a_project_of_modules_that_import_each_other(course):
    course.only()
    course.visible("exercise.yaml", "{title: T, files: [even.py, odd.py], doctests: true}")
    even = 'import odd\ndef test(n):\n    """\n    >>> test(3)\n    False\n    """\n'
    stub = {"total.py": "from even import *", "even.py": even, "odd.py": ""}
    right = stub | {
        "even.py": even + "    return n == 0 or odd.test(n - 1)",
        "odd.py": "import even\ndef test(n): return n != 0 and even.test(n - 1)",
    }
    put(course, "exercises/total", stub)
    put(course, "solutions/total", right)
    course.visible("test_odd.py", "import odd\ndef test_odd(): assert odd.test(3) is True")
    wrong = right | {"odd.py": "def test(n): return n"}
    for files, verdict in ((right, "passed"), (wrong, "failed")):
        found = verdicts(course, put(course, verdict, files))
        assert found == {"even.test": verdict, "test_odd": verdict}


@pytest.mark.slow
def test_verify_mutates_every_file_and_names_a_mistake_of_one(example, command):
    code, out = command("verify", "--json", cwd=example)
    [found] = json.loads(out)["exercises"]
    assert (code, found["warnings"]) == (0, [])
    assert found["mistakes"][0]["diagnosed_as"] == "one_of_each"
    prices = example / "solutions/shop/shop/prices.py"
    prices.write_text(prices.read_text() + "\ndef unused(n):\n    return n + 1\n")
    [found] = json.loads(command("verify", "--json", cwd=example)[1])["exercises"]
    assert {survivor["file"] for survivor in found["mutants"]["survivors"]} == {"shop/prices.py"}


@pytest.mark.slow
def test_a_students_copy_is_started_diagnosed_and_reset(example, tmp_path, command):
    copy = tmp_path / "copy"
    assert command("release", copy, cwd=example)[0] == 0
    assert "not started" in command("list", cwd=copy)[1]
    package = copy / "exercises/shop/shop"
    for source in ("shop", "mistakes/one_of_each/shop"):
        shutil.copytree(example / "solutions/shop" / source, package, dirs_exist_ok=True)
    assert "2/3" in command("list", cwd=copy)[1]
    assert "paid for twice" in grade(package.parent).diagnosis
    (package / "extra.py").write_text("MINE = 1")
    (package / "prices.py").unlink()
    assert command("reset", "shop", cwd=copy)[0] == 0
    assert {path.name for path in package.glob("*.py")} == {"__init__.py", "cart.py", "prices.py"}
    assert (package / "extra.py.1.bak").read_text() == "MINE = 1"
    assert "NotImplementedError" in (package / "cart.py").read_text()
    assert "sum(" in (package / "cart.py.1.bak").read_text()
    assert "not started" in command("list", cwd=copy)[1]


@pytest.mark.slow
def test_the_template_verifies_and_takes_a_new_case(command):
    assert command("new", "school", "--kind", "package")[0] == 0
    code, out = command("add-case", "school", "--input", "{marks: [50, 49]}", "--from-reference")
    assert code == 0 and "expect: 1" in out, out
    code, out = command("verify", "school")
    assert code == 0 and "Warning" not in out, out


RUNNING_SUITE = """
import importlib, runpy, subprocess, sys

def test_process():
    assert subprocess.check_output([sys.executable, "-m", "shop"], input=b"ab") == b"2\\n"
def test_runpy(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda: "ab")
    runpy.run_module("shop", run_name="__main__")
    assert capsys.readouterr().out == "2\\n"
def test_imported_afresh(monkeypatch, capsys):
    for item in ("ab", "abc"):
        monkeypatch.setattr("builtins.input", lambda: item)
        sys.modules.pop("shop.__main__", None)
        importlib.import_module("shop.__main__")
    assert capsys.readouterr().out == "2\\n3\\n"
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["shop", "till"])
def test_a_package_with_no_main_file_is_run_as_a_module(course, name):
    start = {"shop/__main__.py": "from .cart import total\nprint(total([input()]))\n"}
    checks = {
        "exercise.yaml": "title: Shop\nfiles: [shop/]\n",
        "cases.yaml": "- {name: A run, run: {stdin: ab}, prints: 2}",
    }
    exercise = put(course, f"exercises/{name}", WRONG | checks)
    with pytest.raises(ExerciseError, match="no program to run"):
        grade(exercise)

    put(course, f"solutions/{name}", RIGHT | start)
    course.write(f"exercises/{name}/test_it.py", RUNNING_SUITE)
    rule = "def test_it(program): assert program(stdin='ab').prints == '2\\n'"
    course.write(f"exercises/{name}/properties.py", rule)
    assert grade(exercise, put(course, "right", RIGHT | start)).score == 5
    wrong = grade(exercise, put(course, "wrong", WRONG | start))
    assert wrong.score == 0
    assert wrong.checks[0].detail.steps[0].call == "printf ab | python -m shop"


def test_the_given_rest_of_a_package_fills_what_is_not_handed_in(course):
    course.visible(
        "exercise.yaml", "{title: S, files: [shop/prices.py], function: shop.cart.total}"
    )
    own = {name: RIGHT[name] for name in ("shop/__init__.py", "shop/prices.py")}
    assert set(verdicts(course, put(course, "part", own | {"total.py": ""})).values()) == {"passed"}


def test_a_file_that_is_run_by_its_path_imports_from_its_own_folder(course):
    course.only()
    run = "subprocess.check_output(['python', 'shop/app.py'])"
    course.visible("test_it.py", f"import subprocess\ndef test_it(): assert {run} == b'2\\n'")
    works = {"shop/app.py": "from prices import of\nprint(of('ab'))"}
    fails = {"shop/app.py": "from shop.prices import of\nprint(of('ab'))"}
    put(course, "solutions/total", works)
    assert verdicts(course, put(course, "works", RIGHT | works)) == {"test_it": "passed"}
    assert verdicts(course, put(course, "fails", RIGHT | fails)) == {"test_it": "failed"}
