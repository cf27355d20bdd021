"""marks.csv: reading it, changing it, and what it does to a grade."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from graded_folders import ESSAY, SUMS, finals, graded_folder, table

from grader.classroom.outputs.output import write_outputs
from grader.classroom.records import Student
from grader.classroom.storage.folder import open_class
from grader.errors import UsageError

HEADER = "student,item,points,comment\n"
CLASS = [("007", 6), (Student("zoë_12", "Zoë O'Neil", "canvas", "12"), 3), ("bob", None)]
SUMS_CHANGED, ESSAY_CHANGED = "Sums (the work has changed)", "Essay (the work has changed)"


@pytest.fixture
def week(tmp_path):
    return graded_folder(tmp_path / "week", CLASS)


def write(week, text, encoding="utf-8"):
    (week / "marks.csv").write_bytes(text.encode(encoding))


def problems(week, text, encoding="utf-8"):
    write(week, text, encoding)
    with pytest.raises(UsageError) as caught:
        finals(week)
    return str(caught.value)


def mark(week, *change):
    with open_class(week) as folder, folder.editing_marks() as marks:
        marks.set(*change)


def test_an_unmarked_item_leaves_no_final_score(week):
    write(week, HEADER + "007,Essay,,Come and see me.\n")
    final = finals(week)["007"]
    assert (final.state, final.score, final.so_far, final.out_of) == ("unmarked", None, 6, 10)
    assert [item.name for item in final.unmarked] == ["Essay"]
    assert final.comments == ["Essay: Come and see me."]


@pytest.mark.parametrize(
    ("rows", "student", "score"),
    [
        ("zoë_12,Essay,2.5,", "zoë_12", 3 + 2.5),
        ("zoë_12,Essay,0,", "zoë_12", 3),
        ("zoë_12,Essay,2.5E-01,", "zoë_12", 3.25),
        ("zoë_12,Essay,4,\nzoë_12,visible/case/Sums,5,", "zoë_12", 4 + 5),
        ("zoë_12,Sums,5,\nzoë_12,total,1,", "zoë_12", 1),
        ("zoë_12,total,,Well done\nzoë_12,Essay,1,", "zoë_12", 3 + 1),
        ("bob,total,7,Marked on paper", "bob", 7),
        ("bob,Essay,4,", "bob", None),
    ],
)
def test_marks_and_overrides(week, rows, student, score):
    write(week, HEADER + rows)
    assert finals(week)[student].score == score


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffstudent;item;points;comment\r\n7;Essay;2,5;Good, but short\r\n;;;\r\n",
        'sep=,\nWeek 3\n\nStudent,Item,Points,Comments\n\n007,essay,"2,5","Good, but short"',
        "comment\tTA\tpoints\titem\tstudent\rGood, but short\tjo\t2.50\t Essay \t'007\r",
        'student, item, points, comment\n007, Essay, 2.5, "Good, but short",,\nnobody,Essay,,\n',
        HEADER + '007,Essay,2.5,"Good, but short"\n' * 2,
    ],
)
def test_as_spreadsheets_and_people_save_it(week, text):
    write(week, text)
    final = finals(week)["007"]
    assert (final.score, final.comments) == (8.5, ["Essay: Good, but short"])


@pytest.mark.parametrize("name", ["12", "ZOE\u0308_12", "zoë o\u2019neil"])
def test_a_student_goes_by_whatever_is_theirs_alone(week, name):
    write(week, f"{HEADER}{name},total,9,\n")
    assert finals(week)["zoë_12"].score == 9


def test_every_bad_row_is_told_with_its_line(week):
    rows = {
        "bop,Essay,1,": "no student `bop`. Did you mean `bob`?",
        "007,Esay,1,": "no check `Esay`. Did you mean `Essay`?",
        "007,Essay,4.5,": "from 0 to 4 points, not 4.5",
        "007,Essay,-1,": "from 0 to 4 points, not -1",
        "007,total,85,": "from 0 to 10 points, not 85",
        "007,Essay,nan,": "must be a number from 0 to 4, not `nan`",
        "007,Essay,02-May,": "not `02-May`",
        "007,Essay,2,5": "`2,5` could be one number",
        "007,Essay,2,Good, but short": "more cells than the header",
        ",Essay,1,": "the student is missing",
        "007,,1,": "the item is missing",
        "007,Sums,2,": "line 2 gives 007 another mark",
    }
    said = problems(week, HEADER + '007,Sums,1,"two\nlines"\n' + "\n".join(rows)).splitlines()
    for line, (message, cause) in enumerate(zip(said, rows.values(), strict=True), 4):
        assert f"marks.csv, line {line}: " in message and cause in message


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (HEADER + "zoë_12,Essay,1,", "cp1252", 'Save it as "CSV UTF-8"'),
        ("007,Essay,1,\n", "utf-8", "the header must be"),
        ("student,item,points,points\n", "utf-8", "several columns called `points`"),
        (HEADER + '007,Essay,1,"Good\nbob,total,2,\n', "utf-8", "line 2: a cell that starts"),
    ],
)
def test_a_file_that_cant_be_read(week, text, encoding, cause):
    assert cause in problems(week, text, encoding)


def test_what_could_be_two_things_is_refused_and_can_be_spelt_out(tmp_path):
    twin = ESSAY._replace(id="hidden/rubric/test_essay")
    week = graded_folder(tmp_path / "week", {"007": 6, "7": 6}, checks=(SUMS, ESSAY, twin))
    said = problems(week, HEADER + "7,total,1,\n007,Essay,1,\n")
    assert "`7` could be 007 or 7" in said and f"`{twin.id}` or `{ESSAY.id}`" in said
    write(week, "")
    mark(week, "7", twin.id, "1", "")
    mark(week, "7", ESSAY.id, "2", "")
    assert {key: final.score for key, final in finals(week).items()} == {"007": None, "7": 9}


def test_a_change_keeps_the_instructors_rows_columns_and_order(week):
    write(week, "Week 3\nTA;item;student;points\njo;essay;7;1\n;;;\nal;total;bob;2\n;Essay;12;\n")
    mark(week, "007", ESSAY.id, "2.5", "=SUM(A1)")
    mark(week, "bob", "total", "", "")
    mark(week, "zoë_12", ESSAY.id, "4", "")
    mark(week, "zoë_12", SUMS.id, "1", "")
    mark(week, "007", SUMS.id, "1", "")
    mark(week, "007", SUMS.id, "", "")
    assert (week / "marks.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "Week 3",
        "TA;item;student;points;comment",
        "jo;essay;7;2,5;'=SUM(A1)",
        ";;;",
        "al;total;bob;;",
        ";Essay;12;4;",
        ";Sums;zoë_12;1;",
    ]


@pytest.mark.parametrize("comment", ["- one\n- two", "=1;+2", '"Yes", <b>', "5", "'tis", "a\n\nb"])
def test_a_comment_comes_back_as_it_was_given(week, comment):
    mark(week, "007", ESSAY.id, "2", comment)
    assert finals(week)["007"].items[0].comment == comment


def test_a_refused_change_saves_nothing(week):
    with pytest.raises(UsageError, match="from 0 to 4"), open_class(week) as folder:  # noqa: SIM117
        with folder.editing_marks() as marks:
            marks.set("007", SUMS.id, "1", "")
            marks.set("007", ESSAY.id, "5", "")
    assert not (week / "marks.csv").exists()


def test_changes_made_at_once_are_all_kept(tmp_path):
    keys = [f"s{n}" for n in range(24)]
    week = graded_folder(tmp_path / "week", dict.fromkeys(keys, 6))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda key: mark(week, key, ESSAY.id, "3", ""), keys))
    assert [final.score for final in finals(week).values()] == [9] * 24


def test_a_mark_on_work_that_has_changed_gives_no_grade_until_it_is_given_again(week):
    write(week, HEADER + "007,Essay,2,Typed\n12,Essay,2,Typed\n")
    mark(week, "007", SUMS.id, "5", "")
    (week / "reports.sqlite").unlink()
    for work in ("second", "second"):
        graded_folder(week, CLASS, work=work)
        assert finals(week)["007"].stale == [SUMS_CHANGED, ESSAY_CHANGED]
    assert (finals(week)["007"].score, finals(week)["007"].state) == (None, "unmarked")

    mark(week, "007", SUMS.id, "5", "")
    text = (week / "marks.csv").read_text(encoding="utf-8-sig")
    write(week, text.replace("12,Essay,2,Typed", "12,Essay,2,Read again"))
    assert [final.stale for final in finals(week).values()] == [[ESSAY_CHANGED], [], []]
    assert [final.score for final in finals(week).values()] == [None, 5, None]
    graded_folder(week, CLASS, work="first")
    assert [final.stale for final in finals(week).values()] == [[SUMS_CHANGED], [ESSAY_CHANGED], []]


def test_the_marks_of_a_student_who_left_wait_for_their_return(week):
    write(week, HEADER + "007,Essay,2,\n")
    with open_class(graded_folder(week, CLASS[1:])) as folder:
        assert "marks and extensions are not used: 007." in write_outputs(folder).notes[0]
    assert finals(graded_folder(week, CLASS))["007"].score == 8


def test_the_outputs_are_made_again_from_the_stored_reports(week):
    mark(week, "zoë_12", ESSAY.id, "2.5", "Clear")
    with open_class(week) as folder:
        assert "canvas_import.csv" in write_outputs(folder).files
    row = table(week / "grades.csv")["zoë_12"]
    columns = "score", "max_score", "raw_score", "penalty", "final_score", "out_of"
    assert [row[column] for column in columns] == ["3", "6", "5.5", "0", "5.5", "10"]
    assert table(week / "canvas_import.csv")["Zoë O'Neil"]["Week"] == "5.5"
    result = json.loads((week / "results/zoë_12.json").read_bytes())
    assert (result["score"], result["max_score"], result["final"]["score"]) == (3, 6, 5.5)
    assert result["final"]["marks"][0]["comment"] == "Clear"


def test_a_grade_in_the_worksheet_stays_until_the_essay_is_marked(tmp_path):
    sheet = b"Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 1,Ada,,9.50,10.00\n"
    ada = Student("Ada_1", "Ada", "moodle", "1")
    week = graded_folder(tmp_path / "week", [(ada, 6)], roster=sheet, roster_path="deleted.csv")
    for points, grade in (("", "9.50"), ("2", "8")):
        mark(week, "Ada_1", ESSAY.id, points, "")
        with open_class(week) as folder:
            write_outputs(folder)
        assert table(week / "moodle_worksheet.csv")["Participant 1"]["Grade"] == grade


def test_only_the_pages_whose_grade_changed_or_that_are_gone_are_drawn_again(week):
    with open_class(week) as folder:
        write_outputs(folder)
        (week / "feedback/zoë_12.html").write_text("as it was")
        (week / "feedback/bob.html").unlink()
        mark(week, "007", ESSAY.id, "", "Come and see me")
        write_outputs(folder)
    assert "Come and see me" in (week / "feedback/007.html").read_text(encoding="utf-8")
    assert (week / "feedback/zoë_12.html").read_text() == "as it was"
    assert (week / "feedback/bob.html").exists()


def test_names_stay_text_in_grades_csv(tmp_path):
    week = graded_folder(tmp_path / "week", {"=1+1": 6, "a;@b": 6, "O'Neil-Ray": 6})
    write(week, HEADER + "'=1+1,Essay,1,\n")
    with open_class(week) as folder:
        write_outputs(folder)
    scores = {key: row["final_score"] for key, row in table(week / "grades.csv").items()}
    assert scores == {"'=1+1": "7", "a;'@b": "", "O'Neil-Ray": ""}


def test_an_edited_grades_csv_is_kept_aside(week):
    with open_class(week) as folder:
        write_outputs(folder)
        for name in ("grades.edited.csv", "grades.edited-2.csv"):
            edited = (week / "grades.csv").read_bytes() + name.encode()
            (week / "grades.csv").write_bytes(edited)
            note = write_outputs(folder).notes[0]
            assert name in note and "marks.csv" in note
            assert (week / name).read_bytes() == edited
        mark(week, "007", ESSAY.id, "1", "")
        write_outputs(folder)
    assert len(list(week.glob("grades*"))) == 3


@pytest.mark.parametrize(
    ("name", "remedy"), [("reports.sqlite", "No mark is lost"), ("marks.given-on.json", "Restore")]
)
def test_a_damaged_file_names_its_remedy(week, name, remedy):
    (week / name).write_bytes(b"damage" * 100)
    with pytest.raises(UsageError, match=f"{name} is damaged.*{remedy}"):
        finals(week)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Student("rayada_1", "", "canvas", "1"), Student("kingada_1", "", "canvas", "1")),
        (
            Student("002", "Cy Young", "brightspace", "002"),
            Student("Cy Young_112", "Cy Young", "brightspace", "002"),
        ),
        (
            Student("Al O'Neil_12", "Al O'Neil", "moodle", "12", roster_id="12"),
            Student("Al ONeil_12", "Al O'Neil", "moodle", "12", roster_id="12"),
        ),
    ],
)
def test_marks_and_extensions_follow_a_student_whose_key_changes(tmp_path, before, after):
    week = graded_folder(tmp_path / "week", [(before, 6), ("bob", 6)])
    write(week, HEADER + f"{before.key},Essay,3,\n")
    policy = "due: 2026-03-02\nzone: UTC\npenalty: 20%\nextensions:\n"
    (week / "late.yaml").write_text(f"{policy}  {before.key}: waived\n")

    graded_folder(week, [(replace(after, late=True), 5), ("bob", 6)], work="second")
    final = finals(week)[after.key]
    assert (final.score, final.stale) == (None, [ESSAY_CHANGED])
    mark(week, after.key, ESSAY.id, "4", "")
    assert finals(week)[after.key].score == 5 + 4
    assert table(week / "marks.csv")[before.key]["points"] == "4"

    graded_folder(week, [("bob", 6)])
    with open_class(week) as folder:
        assert folder.departed == [after.key]


def test_a_mark_does_not_follow_an_email_that_two_students_shared(tmp_path):
    ada, bob = (Student(key, key, "moodle", key, email="home@x.org") for key in ("ada", "bob"))
    week = graded_folder(tmp_path / "week", [(ada, 6), (bob, 6)])
    write(week, HEADER + "ada,Essay,3,\n")
    graded_folder(week, [(bob, 6)])
    assert finals(week)["bob"].state == "unmarked"


def test_a_mark_that_was_sorted_above_the_header_is_not_passed_over(week):
    said = problems(week, "Week 1\nbob,total,7,\n" + HEADER + "zoë_12,Essay,1,\n")
    assert "line 2: this student's row is above the header" in said


def test_a_mark_on_work_that_was_not_graded_is_still_shown(week):
    write(week, HEADER + "bob,Essay,3,Well argued.\nbob,total,5,\n")
    final = finals(week)["bob"]
    assert (final.score, final.comments) == (5, ["Essay: Well argued."])
    assert [(item.id, item.points) for item in final.items] == [(ESSAY.id, 3)]
