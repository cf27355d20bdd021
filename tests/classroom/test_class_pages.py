"""What a class's pages say, where that takes no browser."""

import re
import zlib
from base64 import b64decode
from dataclasses import replace
from html import unescape

import pytest

from grader.checks.outcome import Detail, Exhibit
from grader.classroom.analysis.groups import wrong_alike
from grader.classroom.analysis.missed import add_case_commands
from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.marking.lateness import Lateness
from grader.classroom.outputs.pages.feedback import feedback_page
from grader.classroom.outputs.pages.overview import overview
from grader.classroom.outputs.pages.statistics import ClassStatistics
from grader.classroom.records import ExerciseInfo, ListedCheck, Student
from grader.classroom.storage.reports import SubmissionResult
from grader.course import load_exercise
from grader.report import CheckResult, Report
from grader.report.code import Listing
from grader.report.html import result_html
from grader.values.show import Marked


class Folder:
    """Stands for a graded class, with each student's checks given."""

    def __init__(self, **checks):
        self._results, self.rows = {}, []
        for student, own in checks.items():
            report = Report(
                exercise="total", score=0, max_score=2, passed=False, behaviour=str(own), checks=own
            )
            self._results[student] = SubmissionResult(report)
            row = GradebookRow(Student(student), student, "graded", 0, 2, report=report)
            self.rows.append(replace(row, work=student, final=FinalGrade("final", 0, 2, 0, 0, 0)))
        listed = [ListedCheck(check.name, check.kind, False, check.name, 1) for check in own]
        self.info = ExerciseInfo(exercise="total", title="Total", checks=listed, max_score=2)

    def result(self, row):
        return self._results[row.student.key]

    def listings(self, row):
        return self.result(row).listings


def gave(name, value):
    return CheckResult(name, "case", False, "failed", 0, 1, detail=Detail(actual=Marked(value)))


def essay(*exhibits):
    return CheckResult(
        "Essay", "rubric", False, "pending", 0, 0, pending_points=2, exhibits=[*exhibits]
    )


def words(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page.decode().split("</style>")[1])).split())


def test_groups_that_fail_the_same_checks_have_different_titles():
    values = {"a": ("1", "2"), "b": ("1", "3"), "c": ("4", "2"), "d": ("4", "3")}
    checks = {name: [gave("A", one), gave("B", two)] for name, (one, two) in values.items()}
    checks["e"] = [gave("A", "1"), CheckResult("B", "case", False, "passed", 1, 1)]
    folder = Folder(**{f"{name}{copy}": checks[name] for name in checks for copy in (1, 2)})
    titles = {group.members[0]: group.title for group in wrong_alike(folder)}
    assert len(set(titles.values())) == 5
    assert titles["a1"] == "Gives 1 in “A”" and titles["b1"] == "Gives 3 in “B”"


@pytest.mark.parametrize(
    ("wrong", "calls"),
    [
        ("1 / 0 if xs == [8, 7]", ["[8, 7]"]),
        ("0 if xs == [7, 8]", ["[7, 8]", "[8, 7]"]),
        ("0 if xs == [8, 7]", ["[7, 8]", "[8, 7]"]),
    ],
)
def test_the_commands_cover_the_call_that_is_wrong(course, wrong, calls):
    course.only("- {name: One, input: {xs: [1]}, expect: 1}")
    body = "assert solution.total([7, 8]) == solution.total(xs=[8, 7])"
    course.visible("properties.py", f"def test_order(solution):\n    {body}\n")
    report = course.grade(f"def total(xs): return {wrong} else sum(xs)")
    commands = add_case_commands(load_exercise(course.exercise), report)
    assert [re.search(r"\[.*\]", command)[0] for command in commands] == calls


@pytest.mark.parametrize(
    ("scores", "out_of", "bars"),
    [
        ([0, 2, 2], 3, {"0": 1, "2": 2}),
        ([11.6, 22], 22, {"10+": 1, "22": 1}),
        ([0.3, 1], 1, {"0.3+": 1, "1": 1}),
        ([69, 70, 104], 100, {"60+": 1, "70+": 1, "100+": 1}),
        ([0], 0, {"0": 1}),
    ],
)
def test_each_score_is_in_its_bar(scores, out_of, bars):
    rows = [
        GradebookRow(Student(str(at)), "", "graded", 0, out_of, final=FinalGrade("final", score))
        for at, score in enumerate(scores)
    ]
    found = ClassStatistics(rows, [], out_of).bars
    assert {bar.label: len(bar.students) for bar in found if bar.students} == bars


def test_the_report_has_essays_and_the_figures_that_fit():
    pictures = Exhibit("png", "AAAA"), Exhibit("png", "B" * (11 << 20))
    report = b"".join(overview(Folder(ada=[essay(Exhibit("markdown", "*Why*"), *pictures)])))
    page = zlib.decompress(b64decode(re.search(b'class="pack">(.*?)<', report)[1]))
    assert b"<em>Why</em>" in page and b"base64,AAAA" in page
    assert b"BBBB" not in page and b"no room here" in page


def test_a_result_says_how_many_points_are_still_to_come():
    report = Folder(ada=[essay()]).rows[0].report
    assert "Still to come: 2 points" in result_html(report)


@pytest.mark.parametrize(
    ("final", "said"),
    [
        (FinalGrade("excused"), "you are excused from this exercise. Excused"),
        (
            FinalGrade("lateness_unknown", None, 2, 1, 1, lateness=Lateness(True, note="Late.")),
            "1 raw score ? late penalty ? of 2 final score, to come Late.",
        ),
    ],
)
def test_feedback_gives_no_final_score_where_there_is_none(final, said):
    folder = Folder(ada=[gave("A", "1")])
    row = replace(folder.rows[0], final=final)
    assert said in words(feedback_page(folder.info, row, folder.result(row)))


def test_members_of_one_group_are_not_a_similar_pair(course):
    similar = pytest.importorskip("grader.classroom.outputs.pages.similar")
    folder = Folder(ada=[], bob=[], cy=[])
    with open(similar.__file__, encoding="utf-8") as file:
        code = [Listing("total.py", file.read())]
    folder.listings = lambda row: code
    exercise = load_exercise(course.exercise)
    for row in folder.rows[:2]:
        row.student.group = "Team 1"
    pairs, page = similar.similar_page(exercise, folder)
    assert pairs == 1 and "ada, bob cy" in words(b"".join(page))
    folder.rows[2].student.group = "Team 1"
    assert similar.similar_page(exercise, folder)[0] == 0
