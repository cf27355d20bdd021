"""late.yaml, and the penalties that follow from it. Every student here has 8 of 10."""

import pytest
from graded_folders import SUMS, finals, graded_folder

from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.classroom.storage.folder import open_class
from grader.classroom.terminal import waiting_lines
from grader.errors import UsageError

DUE = "due: 2026-03-02 23:59\nzone: America/New_York\n"
DAILY = DUE + "penalty: 10% per day\n"
HOURLY = "zone: America/New_York\npenalty: 1 point per hour\n"
HOUR, DAY = 3600, 86400


@pytest.fixture
def final(tmp_path):
    def of(policy, submitted="", score=8, **lms):
        (tmp_path / "late.yaml").write_text(policy, encoding="utf-8")
        student = Student("007", submitted=submitted, **lms)
        graded_folder(tmp_path, [(student, score)], checks=[SUMS._replace(points=10)])
        return finals(tmp_path)["007"]

    return of


@pytest.mark.parametrize(
    ("policy", "submitted", "penalty"),
    [
        ("", "2026-04-01 00:00:00", 0),
        (DUE, "2026-04-01 00:00:00", 0),
        (DAILY, "2026-03-02 23:59:00", 0),
        (DAILY, "2026-03-02 23:59:59", 0),
        (DAILY, "2026-03-03 00:00:00", 1),
        (DAILY.replace("23:59", "23:59:00"), "2026-03-02 23:59:01", 1),
        (DAILY, "2026-03-03 23:59:59", 1),
        (DAILY, "2026-03-04 00:00:00", 2),
        (DAILY, "2026-04-01 00:00:00", 8),  # no more than there is
        (DAILY, "2026-03-02T20:59:00-08:00", 0),
        (DAILY, "2026-03-03T05:00:00+00:00", 1),
        (DAILY.replace(" 23:59", ""), "2026-03-02 23:59:59", 0),
        (DAILY + "grace: 15 minutes", "2026-03-03 00:14:00", 0),
        (DAILY + "grace: 15 minutes", "2026-03-03 00:15:00", 1),
        (DAILY + "grace: 1h 30min", "2026-03-04 00:15:00", 2),  # counted from the due time
        (DAILY + "cap: 25%", "2026-04-01 00:00:00", 2.5),
        (DUE + "penalty: 0,5 points an hour\ncap: 3 points", "2026-03-03 02:00:00", 1.5),
        (DUE + "penalty: 20%", "2026-04-01 00:00:00", 2),
        (DAILY + "extensions: {007: 2 days}", "2026-03-04 23:59:00", 0),
        (DAILY + "extensions: {007: 2 days}", "2026-03-05 00:00:00", 1),
        (DAILY + "extensions: {7: 2026-03-04}", "2026-03-04 23:00:00", 0),
        (DAILY + "extensions: {007: 2026-03-04 9:00}", "2026-03-04 09:01:00", 1),
        (DAILY + "extensions: {007: 2026-03-04 9:00}", "2026-03-04 09:00:59", 0),
        (DAILY + "extensions: {007: 2026-02-20}", "2026-03-02 12:00:00", 0),  # last week's
        (DAILY + "extensions: {007: 2026-02-20}", "2026-03-03 12:00:00", 1),
        (DAILY + "extensions: {007: waived}", "2026-04-01 00:00:00", 0),
        (DAILY + "submitted: {007: 2026-03-03 08:00}", "2026-04-01 00:00:00", 1),
        # In New York, 02:00 became 03:00 on 8 March 2026, and 01:00 again on 1 November.
        (HOURLY + "due: 2026-03-08 01:00", "2026-03-08 04:00:00", 2),
        (HOURLY + "due: 2026-11-01 00:00", "2026-11-01 03:00:00", 4),
        (HOURLY + "due: 2026-11-01 01:30-05:00", "2026-11-01 02:30:00", 1),
        (HOURLY + "due: 2026-03-07 12:00\nextensions: {007: 1 day}", "2026-03-08 13:00:00", 1),
        (HOURLY + "due: 2026-03-07 12:00\nextensions: {007: 24 hours}", "2026-03-08 13:00:00", 0),
        (HOURLY + "due: 2026-11-01 00:00", "2026-11-01 01:30:00", None),  # 2 or 3
        (DAILY.replace("03-02", "10-31"), "2026-11-01 01:30:00", 1),  # the same either way
    ],
)
def test_the_penalty_for_a_time(final, policy, submitted, penalty):
    grade = final(policy, submitted)
    assert (grade.raw, grade.penalty) == (8, penalty)
    assert grade.score == (None if penalty is None else 8 - penalty)


@pytest.mark.parametrize(
    ("policy", "lms", "penalty", "note"),
    [
        (DAILY, {"late": False}, 0, ""),
        (DAILY, {}, 0, "doesn't say when"),
        (DAILY, {"late": True}, None, "says only that this was late"),
        (DAILY + "cap: 10%", {"late": True}, 1, "says only"),
        (DAILY + "assume_late_by: 2 days", {"late": True}, 2, "assumed"),
        (DAILY + "submitted: {007: 2026-03-05 12:00}", {"late": True}, 3, "2 days 12 hours 1 min"),
        (DUE + "penalty: 20%", {"late": True}, 2, "says only"),
        (DUE + "penalty: 20%\ngrace: 5 min", {"late": True}, None, "not known yet"),
        (DUE + "penalty: 20%\nextensions: {007: 1 day}", {"late": True}, None, "not known yet"),
        (DAILY, {"late": True, "late_seconds": 2 * DAY + 3 * HOUR}, 3, "2 days 3 hours"),
        (DAILY, {"late": True, "late_seconds": 2 * DAY}, 3, "2 days"),
        (DAILY, {"late_seconds": 2 * DAY, "submitted": "2026-03-05 00:30:00"}, 3, "31 minutes"),
        (DAILY, {"late_seconds": 600, "submitted": "2026-03-05 00:09:00"}, 1, "later due time"),
        (DAILY, {"late_seconds": 0, "submitted": "2026-03-05 00:09:00"}, 0, ""),
        (DAILY, {"late_seconds": 5 * DAY, "submitted": "2026-03-03 00:09:00"}, 1, "10 minutes"),
        (DAILY, {"late": False, "submitted": "2026-03-03 00:09:00"}, 1, "doesn't call this late"),
    ],
)
def test_the_lmss_own_word(final, policy, lms, penalty, note):
    grade = final(policy, **lms)
    assert grade.penalty == penalty and note in grade.lateness.note
    assert grade.state == ("lateness_unknown" if penalty is None else "final")


def test_the_terminal_says_whose_lateness_is_not_known(tmp_path):
    (tmp_path / "late.yaml").write_text(DAILY)
    students = [(Student("ada", late=True), 6), ("bob", 6), ("cy", 6)]
    with open_class(graded_folder(tmp_path, students, checks=[SUMS])) as folder:
        said = "\n".join(waiting_lines(folder.rows, tmp_path))
    assert "Lateness not known:\n  ada: " in said and "`assume_late_by`" in said
    assert "doesn't say when 2 students handed in" in said


def test_an_excused_student_has_no_score(final):
    for score, doubt in ((8, ""), (None, NOTHING_HANDED_IN)):
        grade = final("excused: [007]", score=score, doubt=doubt)
        assert (grade.state, grade.score) == ("excused", None)


@pytest.mark.parametrize("name", ["late.yml", "Late.yaml.txt", "marks.xlsx"])
def test_a_misnamed_file_is_not_passed_over(tmp_path, name):
    (tmp_path / name).write_text(DAILY)
    with pytest.raises(UsageError, match=f"{name} is not read"):
        graded_folder(tmp_path, {"ada": 6})


def test_the_penalty_comes_off_a_total_given_by_hand(final, tmp_path):
    (tmp_path / "marks.csv").write_text("student,item,points\n007,total,9.5\n")
    assert final(DAILY, "2026-03-03 08:00:00").arithmetic == "9.5 - 1 for lateness = 8.5 of 10"


@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        ("due: 2026-03-02 23:59", "line 1: `due` needs `zone`"),
        ("penalty: 10%", "line 1: `penalty` needs `due`"),
        ("due: 2026-03-02\nzone: EST", "line 2: `EST` is not the name of a place's"),
        ("due: 2026-03-02\nzone: berlin", "such as `Europe/Berlin`"),
        ("due: 2026-03-02\nzone: ../x", "is not the name"),
        ("due: 03/02/2026\nzone: UTC", "is not a day and a time"),
        ("due: 2026-02-30\nzone: UTC", "no such time"),
        (HOURLY + "due: 2026-03-08 02:30", "line 3: the clocks change"),
        (HOURLY + "due: 2026-11-01 01:30", "such as `2026-11-01 01:30-04:00`"),
        (DUE + "penalty: 10", "line 3: `10` is no penalty"),
        (DUE + "penalty: 10% per week", "is no penalty"),
        (DUE + "penalty:", "line 3: `penalty` is empty"),
        (DUE + "cap: 50%", "line 3: `cap` needs `penalty`"),
        (DUE + "penalti: 10%", "Did you mean `penalty`?"),
        (DUE + "cap: 150%", "more than 100%"),
        (DUE + "grace: 15", "is no length of time"),
        (DUE + "grace: 999999 days", "more than 1,000 days"),
        (DUE + "extensions: [007]", "expected `key: value` lines"),
        (DUE + "extensions:\n  ada: 1 day", "line 4: there is no student `ada`"),
        (DUE + "extensions: {007: soon}", "is no extension"),
        (DUE + "extensions: {007: 1 day, 7: 2 days}", "twice"),
        (DUE + "submitted: {007: 2026-03-04}", "is not a day and a time"),
        (DUE + "penalty: 10%\npenalty: 20%", "line 4"),
        ("due: [", "late.yaml, line"),
    ],
)
def test_a_bad_policy_names_its_line_and_cause(final, policy, problem):
    with pytest.raises(UsageError) as caught:
        final(policy)
    assert problem in str(caught.value)
