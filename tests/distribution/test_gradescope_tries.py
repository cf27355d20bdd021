"""`--show-hidden` and `--tries`, against a stand-in for Gradescope's list of earlier uploads."""

import json
import shutil
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from grader import GradeError
from grader.distribution.gradescope import runner
from grader.engine.grader import Grader
from grader.errors import GraderError
from grader.sandbox.kernel import landlock

pytestmark = pytest.mark.skipif(not landlock.abi(), reason="or a spare user: see install-checks")

EXAMPLE = Path(__file__).parents[2] / "docs/example_course"
START = datetime.fromisoformat("2027-02-01T09:00:00.123456-08:00")

ZERO = "def total(xs): return -1"
ONE = "def total(xs): return xs[0]"
TWO = "def total(xs): return sum(xs) % 99"  # fails the hidden case alone
THREE = "def total(xs): return sum(xs)"
UNPARSED = "def total(xs) return 0"


class Assignment:
    """One student's uploads, a minute apart. Only the latest is listed with its results."""

    def __init__(self, root, command):
        self.root, self.command, self.uploads = root, command, []

    def build(self, *options, exercise="total"):
        archive = self.root.with_suffix(".zip")
        assert self.command("gradescope", exercise, "--out", archive, *options)[0] == 0
        zipfile.ZipFile(archive).extractall(self.root / "source")
        (self.root / "results").mkdir(exist_ok=True)

    def queue(self, work, minutes=1, **listed):
        time = self.uploads[-1]["time"] + timedelta(minutes=minutes) if self.uploads else START
        files = work if isinstance(work, dict) else {"total.py": work}
        self.uploads.append({"time": time, "files": files, "results": {}, "listed": listed})

    def upload(self, work, minutes=1):
        self.queue(work, minutes)
        return self.run(-1)

    def run(self, number):
        own = self.uploads[number]
        others = [upload for upload in self.uploads if upload is not own]
        listed = [self._entry(upload, is_latest=upload is others[-1]) for upload in others]
        metadata = {"created_at": own["time"].isoformat(), "previous_submissions": listed}
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata))
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        for name, text in own["files"].items():
            (self.root / "submission" / name).write_text(text)
        with suppress(Breakdown):
            runner.grade(self.root)
        own.update(results=json.loads((self.root / "results/results.json").read_text()), listed={})
        return own["results"]

    def _entry(self, upload, is_latest):
        score = upload["results"].get("score")
        return {
            "submission_time": upload["time"].isoformat(),
            "score": None if score is None else str(score),
            "autograder_error": False,
            **({"results": upload["results"]} if is_latest else {}),
            **upload["listed"],
        }


class Breakdown(GraderError):
    pass


def break_down(*_):
    raise Breakdown


@pytest.fixture
def site(command, tmp_path):
    return Assignment(tmp_path / "autograder", command)


def standing(results):
    """Return the score, and the tries that the student is told are left."""
    return results.get("score"), int(results["output"].split("Tries left: ")[1].split()[0])


def seen_at_once(results):
    return [results["output"], *(t for t in results["tests"] if t["visibility"] == "visible")]


@pytest.mark.parametrize(
    ("choice", "visibilities", "said"),
    [
        ("at-once", ["visible"], "ran too, with results below."),
        ("after-due", ["after_due_date"], "will show after the due date"),
        ("after-published", ["after_published"], "will show when grades are published."),
        ("never", ["hidden", "after_published"], "ran too, and will not be shown."),
    ],
)
def test_hidden_checks_show_when_chosen(course, site, choice, visibilities, said):
    course.reference()
    course.write("solutions/total/mistakes/a.py", f'"""Too small."""\n{TWO}')
    site.build("--show-hidden", choice)
    wrong, right = site.upload(TWO), site.upload(THREE)
    assert (wrong["score"], right["score"]) == (2, 3)
    assert [test["visibility"] for test in wrong["tests"][2:]] == visibilities
    assert f"1 hidden check {said}" in wrong["output"]
    assert "Too small" in wrong["tests"][2]["output"]
    assert (seen_at_once(wrong) == seen_at_once(right)) == (choice != "at-once")
    assert "77001" not in json.dumps(wrong) and "88003" not in json.dumps(wrong)
    assert "Tries" not in wrong["output"] and "tries" not in wrong["extra_data"]


@pytest.mark.parametrize("option", [("--tries", 0), ("--show-hidden", "later")])
def test_a_bad_choice_is_refused(command, option):
    status, said = command("gradescope", "total", *option)
    assert status == 2 and option[0] in said


def test_an_upload_over_the_limit_carries_the_last_try_and_is_not_run(site, monkeypatch):
    site.build("--tries", 2)
    assert standing(site.upload(ONE)) == (1, 1)
    last = site.upload(TWO)
    assert standing(last) == (2, 0)
    monkeypatch.setattr(Grader, "grade", break_down)
    for work in (THREE, ZERO, ONE, UNPARSED, {"essay.pdf": "words"}):
        results = site.upload(work)
        assert standing(results) == (2, 0) and results["tests"] == last["tests"]
        assert results["output"].startswith("This upload was not graded")
        assert "2027-02-01 09:01:00 UTC-08:00 is the one that counts" in results["output"]


def test_unreadable_and_unparsed_uploads_are_free_and_keep_the_grade(site):
    site.build("--tries", 2)
    unparsed = site.upload(UNPARSED)
    assert standing(unparsed) == (0, 2) and "can't read your file at line 1" in unparsed["output"]
    assert standing(site.upload(TWO)) == (2, 1)
    unreadable = site.upload({"essay.pdf": "words"})
    assert standing(unreadable) == (2, 1) and "only essay.pdf" in unreadable["output"]
    assert standing(site.upload(UNPARSED)) == (2, 1)
    assert standing(site.upload("raise SyntaxError('It parses.')")) == (0, 0)


def test_the_same_work_is_free(site):
    site.build("--tries", 3)
    uploads = ONE, TWO, {"renamed.py": ONE}, ONE + " + 0", ONE + " + 0"
    results = [site.upload(work) for work in uploads]
    assert [*map(standing, results)] == [(1, 2), (2, 1), (1, 1), (1, 0), (1, 0)]
    assert "same as an earlier one" in results[-1]["output"]


@pytest.mark.slow
def test_code_that_does_not_parse_buys_no_look_at_other_checks(course, site):
    shutil.copytree(EXAMPLE, course.root, dirs_exist_ok=True)
    course.write("exercises/leap/cases.yaml", "- {name: A case, input: {year: 4}, expect: true}")
    tests = (EXAMPLE / "solutions/leap/test_leap.py").read_text()
    work = {"leap.py": "def is_leap(year) return", "test_leap.py": tests}
    site.build("--show-hidden", "at-once", exercise="leap")
    assert site.upload(work)["score"] > 0
    site.uploads.clear()
    site.build("--show-hidden", "at-once", "--tries", 1, exercise="leap")
    results = site.upload(work)
    assert standing(results) == (0, 1) and "tests" not in results


def test_our_fault_is_free_and_the_count_survives_it(site, monkeypatch):
    site.build("--tries", 2)
    site.upload(ZERO)
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade", break_down)
        failed = site.upload(TWO)
    assert standing(failed) == (None, 1) and "not a zero" in failed["output"]
    assert standing(site.upload(THREE)) == (3, 0)
    assert site.run(1)["score"] == 2
    assert "used a try" in site.run(2)["output"]


@pytest.mark.parametrize(
    "listed",
    [{"autograder_error": True, "score": 0}, {"results": {"extra_data": {"tries": "damaged"}}}],
)
def test_a_lost_record_charges_no_free_upload(site, listed):
    site.build("--tries", 2)
    for work in (UNPARSED, ONE, ONE, UNPARSED):
        site.upload(work)
    site.queue(TWO, **listed)
    assert standing(site.upload(THREE)) == (3, 0)


def test_a_rerun_regrades_within_the_limit_and_outdates_copies(course, site):
    site.build("--tries", 2)
    for work in (ONE, TWO, THREE, THREE):
        site.upload(work)
    course.hidden("cases.yaml", "- {name: Small, input: {xs: [7, 1]}, expect: 8}")
    site.build("--tries", 2)
    assert [standing(site.run(number)) for number in (0, 1)] == [(1, 1), (3, 0)]
    carried = site.run(3)
    assert standing(carried) == (3, 0) and "not graded" in carried["output"]
    assert [test["visibility"] for test in carried["tests"]] == ["after_published"]
    site.build("--tries", 1)
    assert "not graded" not in site.run(1)["output"]


def test_a_carried_result_follows_a_new_choice_of_what_shows(site):
    site.build("--tries", 1, "--show-hidden", "at-once")
    site.upload(TWO)
    site.build("--tries", 1, "--show-hidden", "never")
    results = site.upload(THREE)
    assert results["score"] == 2 and seen_at_once(results) == [results["output"]]


@pytest.mark.parametrize("score", [None, 0.0])
def test_two_uploads_at_once_do_not_share_the_last_try(site, score, capsys):
    site.build("--tries", 1)
    site.queue(TWO, score=score)
    second = site.upload(THREE)
    assert standing(second) == (None, 0) and "tests" not in second
    assert "not a zero" in second["output"] and "No score" in capsys.readouterr().out
    assert standing(site.run(0)) == (2, 0)
    assert standing(site.upload(THREE)) == (2, 0)
    assert standing(site.run(1)) == (2, 0)


def test_the_same_work_twice_at_once_costs_one_try(site):
    site.build("--tries", 3)
    site.queue(ONE)
    assert "holds one back" in site.upload(ONE)["output"]
    site.run(0)
    assert standing(site.upload(TWO)) == (2, 1)


def test_an_upload_that_never_ended_holds_no_try(site):
    site.build("--tries", 1)
    site.queue(ONE)
    assert standing(site.upload(TWO, minutes=61)) == (2, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ('{"created_at": ', "truncated"),
        ('{"created_at": "2027-02-01T09:00:00Z"}', "previous_submissions"),
        ('{"created_at": "2027-02-01T09:00:00", "previous_submissions": []}', "timezone"),
    ],
)
def test_without_metadata_there_is_no_score_and_staff_are_told_why(site, text, cause):
    site.build("--tries", 1)
    if text:
        (site.root / "submission_metadata.json").write_text(text)
    with pytest.raises(GradeError, match=f"metadata.json is missing or damaged.*{cause}"):
        runner.grade(site.root)
    assert not (site.root / "results/results.json").exists()  # so run_autograder's would stand


def test_a_hidden_failure_does_not_show_through_an_all_or_nothing_question(course, site):
    entry = '- {name: %s, question: Q, all_or_nothing: true, doctest: ">>> total([%d])\\n%d"}'
    course.visible("cases.yaml", entry % ("Small", 1, 1))
    course.hidden("cases.yaml", entry % ("Large", 100, 100))
    site.build()
    right, wrong = site.upload(THREE), site.upload(TWO)

    assert seen_at_once(right) == seen_at_once(wrong)
    assert (right["score"], wrong["score"]) == (2, 0)
    assert sum(test["score"] for test in wrong["tests"]) == 0
