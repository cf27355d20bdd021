"""Over random terms in each LMS's form, all that goes back is its student's, and is right.

A submission's text is its score, so no code is run. Set CLASS_SEEDS to try more terms.
"""

import os
from random import Random

import generated_classes as lms
import pytest
from graded_folders import SUMS, graded_folder

from grader.classroom.lms.class_list import read_class_list
from grader.classroom.outputs.output import write_outputs
from grader.classroom.storage.folder import open_class
from grader.classroom.term.book import GradebookOptions, write_gradebook
from grader.exercise import Exercise, Settings
from grader.submission.files import File

SCHOOLS = [
    lms.Canvas,
    lms.Moodle,
    lms.Blackboard,
    lms.Brightspace,
    lms.Gradescope,
    lms.Repositories,
]
SEEDS = range(int(os.environ.get("CLASS_SEEDS", "2")))


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def graded(school, week, out):
    out.mkdir()
    roster = saved(out.with_name("roster.csv"), school.roster(week))
    groups = school.groups(week) and saved(out.with_name("groups.csv"), school.groups(week))
    saved(out / "late.yaml", school.late_yaml(week))
    comments = [[school.id(pupil), "total", "", f"For {pupil.login}."] for pupil in school.pupils]
    saved(out / "marks.csv", lms.as_csv([["student", "item", "points", "comment"], *comments]))

    files = [File((*path.split("/"),), 1, text.encode) for path, text in school.download(week)]
    listed = read_class_list(week.title, roster, groups, None, None)
    students = listed.students(Exercise(out / "total", Settings(week.title)), files)
    scores = [(each, None if each.doubt else int(each.files[0].read())) for each in students]
    checks = [SUMS._replace(points=10)]
    graded_folder(out, scores, checks, roster=listed.roster.content, roster_path=str(roster))
    with open_class(out) as folder:
        write_outputs(folder)
    return out


def taken(school, out, title):
    """What the LMS would change, in its own points."""
    cells = [(pupil, cell) for pupil, cell in school.imported(out, title) if cell]
    assert len(dict(cells)) == len(cells)
    return {pupil: cell if cell == "EX" else float(cell) for pupil, cell in cells}


def to_import(school, week, missing):
    grades = {pupil: school.grade(week, pupil) for pupil in set(school.pupils) - week.locked}
    in_its_points = {"EX": "EX" if school.takes_excusals else None, "missing": missing, None: None}
    grades = {p: in_its_points[g] if g in in_its_points else 2 * g for p, g in grades.items()}
    return {pupil: grade for pupil, grade in grades.items() if grade is not None}


def check_pages(school, week, out):
    served = set()
    for reached, page in school.pages(out, week):
        assert len({week.work_of(pupil) for pupil in reached}) == 1
        named = {pupil for pupil in school.pupils if f"For {pupil.login}." in page}
        if week.title == lms.GROUP_WEEK:
            assert not named and "final score" not in page
            assert not any(pupil.first in page for pupil in school.pupils)
        else:
            (pupil,) = reached
            assert named == {pupil} and f"<b>{school.grade(week, pupil)} <small>" in page
        served |= set(reached)
    if type(school) in (lms.Canvas, lms.Moodle) and week.title != lms.GROUP_WEEK:
        assert served == {p for p, grade in to_import(school, week, None).items() if grade != "EX"}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", SCHOOLS)
def test_every_cell_and_page_reaches_its_own_student(kind, seed, tmp_path):
    school, folders = kind(Random(f"{kind.__name__} {seed}")), []
    for title in lms.WEEKS:
        week = school.next_week()
        folders.append(graded(school, week, tmp_path / title))
        assert taken(school, folders[-1], title) == to_import(school, week, missing=None)
        check_pages(school, week, folders[-1])

    for pupil in school.some():
        pupil.last = "Renamed"
    roster, out = saved(tmp_path / "now.csv", school.roster(None)), tmp_path / "term"
    rightly = {week.title: to_import(school, week, missing=0) for week in school.weeks}
    complete = set.intersection(*map(set, rightly.values()))
    for given in (None, roster):
        write_gradebook(GradebookOptions(folders, out, missing_as_zero=True, roster=given))
        for title, grades in rightly.items():
            cells = taken(school, out, title)
            assert cells.items() <= grades.items() and set(cells) >= complete

    column = "Grade" if kind is lms.Moodle else "Term"
    write_gradebook(
        GradebookOptions(folders, out, missing_as_zero=True, roster=roster, column=column)
    )
    totals = {}
    for pupil in school.pupils:
        grades = [school.grade(week, pupil) for week in school.weeks]
        counted = [0 if grade == "missing" else grade for grade in grades if grade != "EX"]
        if counted and None not in counted:
            totals[pupil] = 2 * sum(counted) / len(counted)
    assert taken(school, out, "Term") == pytest.approx(totals, abs=0.01)
