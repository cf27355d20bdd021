"""One submission, one score: however the answer in shop.py is graded, its report is the same.

Every report is compared with that of a named file on a cold cache, whose verdicts are known.
TABLE_LAUNCHER=wasm runs the whole table on that launcher.
"""

import os
from unittest.mock import patch

import pytest
import routes
from routes import as_shown_by, named_file
from shop import HINT, KINDS, write_shop

pytestmark = pytest.mark.own_sandbox

ROUTES = [
    routes.named_file,
    routes.in_place,
    routes.first_in_class,
    routes.last_in_class,
    routes.submitted,
    routes.watch,
    routes.listing,
    routes.api_on_two_threads,
]

EDITS = [edit for kind in KINDS.values() for edit in kind.edits]

LAUNCHERS = ["subprocess", "wasm"]  # besides the default

FOLDERS = ["week 1 [1]", "$HOME", "élèves 课程", ".courses/python"]

ENVIRONMENTS = {
    "no asserts": {"PYTHONOPTIMIZE": "1"},
    "pytest's options": {"PYTEST_ADDOPTS": "--exitfirst -k prices"},
    "CI": {"CI": "true"},
    "ASCII": {"LC_ALL": "C", "PYTHONUTF8": "0"},
}


@pytest.fixture
def course(course, tmp_path, monkeypatch):
    """The shop, with a cold cache."""
    write_shop(course)
    monkeypatch.setenv("GRADE_CACHE", str(tmp_path / "cache"))
    for variable in ("CI", "GRADE_LAUNCHER"):
        monkeypatch.delenv(variable, raising=False)
    if launcher := os.environ.get("TABLE_LAUNCHER"):
        monkeypatch.setenv("GRADE_LAUNCHER", launcher)
    return course


@pytest.fixture(scope="session")
def kept():
    return {}


@pytest.fixture
def expected(course, kept):
    """The report to compare with. It is made once, and leaves the test's own cache cold."""
    if not kept:
        kept.update(afresh(course, cache="first"))
    return kept


def afresh(course, cache):
    with patch.dict(os.environ, GRADE_CACHE=str(course.root.parent / f"{cache} cache")):
        return named_file(course)


def verdicts(report):
    return {check["name"]: check["verdict"] for check in report["checks"]}


def move(course, root):
    root.parent.mkdir(exist_ok=True)
    course.root = course.root.rename(root)
    course.exercise = root / "exercises/total"


def test_the_verdicts_are_those_worked_out_by_hand(expected):
    by_hand = {}
    for name, kind in KINDS.items():
        by_hand |= dict.fromkeys(kind.passes, (name, "passed"))
        by_hand |= dict.fromkeys(kind.fails, (name, "failed"))
    found = {check["name"]: (check["kind"], check["verdict"]) for check in expected["checks"]}
    assert found == by_hand
    assert expected["diagnosis"] == HINT
    sums = [check for check in expected["checks"] if check["question"] == "Sums"]
    assert [(check["score"], check["max_score"]) for check in sums] == [(3, 4), (1, 0)]
    [shrunk] = [check for check in expected["checks"] if check["name"] == "The cheap ones"]
    assert shrunk["detail"]["steps"][0]["call"] == "total([300])"  # the lowest that isn't cheap


@pytest.mark.slow
@pytest.mark.parametrize("route", ROUTES)
def test_cold_then_warm(course, expected, route):
    assert route(course) == as_shown_by(route, expected), "on a cold cache"
    assert route(course) == as_shown_by(route, expected), "on a warm cache"


@pytest.mark.slow
@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if kind.edits])
def test_after_each_edit(course, expected, subtests, kind):
    """Every file that a check depends on is noticed, whatever was kept before its edit."""
    # These keep the same things in the same cache, so they take turns at meeting it stale.
    single = [routes.named_file, routes.in_place, routes.api_on_two_threads]
    with routes.watching(course) as watch, routes.serving(course) as served:
        keeping_outcomes = [routes.in_class, watch, routes.listing, served]
        for route in keeping_outcomes:
            route(course)

        before = expected
        for edit in KINDS[kind].edits:
            number = EDITS.index(edit)
            edit.apply(course)
            after = afresh(course, cache=number)
            assert verdicts(before)[edit.breaks] == "passed"
            assert verdicts(after) == verdicts(before) | {edit.breaks: "failed"}, edit.file
            for route in [single[number % len(single)], *keeping_outcomes]:
                with subtests.test(f"{route.__name__} after {edit.file}"):
                    assert route(course) == as_shown_by(route, after)
            before = after


@pytest.mark.slow
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_on_each_launcher(course, expected, monkeypatch, launcher):
    monkeypatch.setenv("GRADE_LAUNCHER", launcher)
    report = named_file(course)
    assert report == expected | {"protections": report["protections"]}  # each states its own


@pytest.mark.slow
@pytest.mark.parametrize("route", [routes.named_file, routes.last_in_class, routes.submitted])
def test_with_one_process_for_the_submission(course, expected, route):
    settings = (course.exercise / "exercise.yaml").read_text()
    course.visible("exercise.yaml", settings + "process: submission\n")
    assert route(course) == expected


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS)
def test_wherever_the_course_is(course, expected, tmp_path, folder):
    move(course, tmp_path / folder)
    assert named_file(course) == expected


@pytest.mark.slow
def test_through_a_link_to_the_course(course, expected, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(course.root, target_is_directory=True)
    course.exercise = link / "exercises/total"
    assert named_file(course, cwd=tmp_path) == expected


@pytest.mark.slow
def test_from_another_current_folder(course, expected):
    assert named_file(course, cwd=course.root / "hidden_tests/total") == expected


@pytest.mark.slow
@pytest.mark.parametrize("environment", ENVIRONMENTS)
def test_whatever_the_environment(course, expected, monkeypatch, environment):
    for variable, value in ENVIRONMENTS[environment].items():
        monkeypatch.setenv(variable, value)
    assert named_file(course) == expected


@pytest.mark.slow
def test_whatever_the_hash_seed(course, monkeypatch):
    """This property fails, so the report shows the order in which it went through a set."""
    course.visible(
        "properties.py",
        """
        from hypothesis import given, settings, strategies as st

        @settings(max_examples=10)
        @given(words=st.just({"a", "be", "sea", "deed", "eagle"}))
        def test_lengths(solution, words):
            lengths = [len(word) for word in words]
            assert solution.total([]) == solution.total(lengths) - 15
        """,
    )
    reports = []
    for seed in ("1", "2"):
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        reports.append(afresh(course, cache=seed))
    assert reports[0] == reports[1]
