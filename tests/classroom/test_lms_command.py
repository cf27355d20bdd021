"""`grade class` on what an LMS hands out, as an instructor runs it."""

import zipfile

import pytest

WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Feedback comments
Participant 11,Ada Lovelace,Submitted for grading,Red,,8.00,
Participant 12,Bob Ray,Submitted for grading,Red,,8.00,
Participant 13,Cy Young,Submitted for grading,Blue,,8.00,
"""


def test_a_moodle_groups_page_has_nothing_personal_and_no_hidden_detail(room):
    room.write("class/Red_12_assignsubmission_file/total.py", room.FIRST_ONLY)
    room.write("class/Blue_11_assignsubmission_file/total.py", room.RIGHT)
    room.write("worksheet.csv", WORKSHEET)
    assert room.grade("--roster", "worksheet.csv").count("download a new worksheet") == 1
    sheet = (room.out / "moodle_worksheet.csv").read_text(encoding="utf-8-sig")
    rows = [line.split(",") for line in sheet.splitlines()[1:]]
    assert [row[4] for row in rows] == ["4", "4", "8"]
    assert "Score: 4 of 8." in rows[0][6]
    with zipfile.ZipFile(room.out / "moodle_feedback.zip") as archive:
        pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
    # An older Moodle would give Blue's page to participant 11, who is in Red.
    assert list(pages) == ["12"]
    assert "Two numbers" in pages["12"]
    assert not any(word in pages["12"] for word in ("Ada", "Bob", "Red", "final score"))
    assert "987650" in room.report_text()
    assert "98765" not in "".join([sheet, *pages.values()])


def test_of_each_repository_the_exercises_own_file_is_graded(room):
    stub = (room.exercise / "total.py").read_text()
    room.write("course/exercises/total/shapes.py", "SIZES = [1, 2]\n")
    for user, source in {"ada": room.RIGHT, "bob": stub}.items():
        room.write(f"class/hw-{user}/exercises/total/shapes.py", "SIZES = [1, 2]\n")
        for name, code in {"total": source, "mean": room.FIRST_ONLY}.items():
            room.write(f"class/hw-{user}/exercises/{name}/exercise.yaml", "")
            room.write(f"class/hw-{user}/exercises/{name}/{name}.py", code)
    room.write("roster.csv", "identifier,github_username,github_id,name\n007,Ada,1,\n008,bob,2,\n")
    room.grade("--roster", "roster.csv")
    assert room.grades() == {"hw-ada": "4", "hw-bob": "0"}
    assert room.grades("lms_id") == {"hw-ada": "007", "hw-bob": "008"}


@pytest.mark.slow
def test_a_regrade_keeps_the_roster_the_column_and_the_groups(room):
    room.write("class/team_1_LATE_4021_998877_total.py", room.RIGHT)
    people = '"Lovelace, Ada",4021,A,\n"Ray, Bob",4022,A,\n'
    room.write("roster.csv", f"Student,ID,Section,Sums (5)\nPoints Possible,,,20\n{people}")
    room.write("groups.csv", "student,group\n4021,Team 1\n4022,Team 1\n")
    room.write("out/late.yaml", "due: 2026-03-02\nzone: UTC\npenalty: 25%\n")
    said = room.grade("--roster", "roster.csv", "--groups", "groups.csv", "--column", "Sums")
    assert "Canvas takes its own penalty off as well" in said
    first = (room.out / "canvas_import.csv").read_text()
    assert [line.split(",")[-1] for line in first.splitlines()] == ["Sums (5)", "20", "15", "15"]
    with zipfile.ZipFile(room.out / "canvas_feedback.zip") as archive:
        assert archive.namelist() == ["Team_4021_998877_feedback.html"]

    (room.root / "roster.csv").unlink()
    assert "Used roster.csv as it was" in room.grade()
    assert (room.out / "canvas_import.csv").read_text() == first
    assert (room.out / "grades.csv").read_text().splitlines()[1].startswith("lovelaceada_4021,3,4,")


@pytest.mark.slow
def test_a_kept_worksheet_gives_no_time_to_newer_work(room):
    path = "class/Ada_11_assignsubmission_file/total.py"
    room.write(path, room.FIRST_ONLY)
    header = "Identifier,Full name,Status,Grade,Maximum Grade\n"
    room.write("w.csv", f"{header}Participant 11,Ada,Submitted for grading,,4.00\n")
    room.write("out/late.yaml", "due: 2026-03-02\nzone: UTC\npenalty: 25%\n")
    room.grade("--roster", "w.csv")
    room.write(path, room.RIGHT)
    for _ in range(2):
        assert "newer than the worksheet" in room.grade()
        assert room.grades("final_score") == {"Ada_11": ""}
    room.write("w.csv", f"{header}Participant 11,Ada,Submitted for grading - 1 day late,,4.00\n")
    room.grade("--roster", "w.csv")
    assert room.grades("final_score") == {"Ada_11": "3"}
