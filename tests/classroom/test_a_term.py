"""A term through the real commands: docs/teach/term.md, and what that page leaves out."""

import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
from graded_folders import finals, table

from grader.classroom.analysis.groups import wrong_alike
from grader.classroom.storage.folder import open_class

PAGE = Path(__file__).parents[2] / "docs/teach/term.md"
ROSTER = """\
Student,ID,Section,Total (11),Essay (12)
Points Possible,,,3,4
"Lovelace, Ada",1,A,,
"Ray, Bob",2,A,,
"Li, Wei",3,A,,
"""
RUBRIC = '''
from grader import check

@check(points=4, criterion="The argument is sound.")
def test_sound(files):
    """Argues soundly"""
    return files["essay.md"]
'''
FIRST_ONLY = "def total(xs):\n    return xs[0]\n"  # passes only "One number"


@pytest.fixture(autouse=True)
def _essay(course, monkeypatch):
    monkeypatch.delenv("GRADE_MODEL", raising=False)
    course.write("exercises/essay/exercise.yaml", "title: Essay\nfiles: [essay.md]\n")
    course.write("exercises/essay/essay.py", "")
    course.write("exercises/essay/essay.md", "")
    course.write("exercises/essay/rubric.py", RUBRIC)


def pack(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def essays(bobs):
    texts = {"lovelaceada_1": "Engines can.", "raybob_2": bobs, "liwei_3": "It depends."}
    files = {f"{who}_8_essay.md": text for who, text in texts.items()}
    return files | {f"{who}_9_essay.py": "" for who in texts}


def untimed(said):
    return re.sub(r"in [\d.]+ s", "in no time", said)


@pytest.mark.slow
def test_the_page_that_walks_through_a_term(course, command):
    course.write("roster.csv", ROSTER)
    first = {"lovelaceada_LATE_1_7_total.py": course.right, "raybob_2_7_total.py": FIRST_ONLY}
    pack(course.root / "week1.zip", first)
    pack(course.root / "week2.zip", essays("Because."))
    pack(course.root / "week2-again.zip", essays("Because, and here is why."))
    ran = 0
    for file, text in re.findall(r"(?s)(?:`([^`]+)`:\n\n)?```\w+\n(.*?)```", PAGE.read_text()):
        if file:
            course.write(file, text)
        for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text):
            program, *words = shlex.split(line)
            if program == "cat":
                assert (course.root / words[0]).read_text() == shown
            else:
                code, said = command(*words)
                assert (code, untimed(said)) == (0, untimed(shown))
            ran += 1
    assert ran == 8


@pytest.mark.slow
def test_marks_outlive_everything_else_in_the_folder(course, command):
    out = course.root / "out"
    words = "class", "total", "class", "--out", out, "--jobs", "1"
    course.write("class/ada.py", FIRST_ONLY)
    course.write("class/bob/one.py", "first = 1\n")
    course.write("class/bob/two.py", "second = 2\n")
    command(*words)
    with open_class(out) as folder:
        assert [file.name for file in folder.listings(folder.rows[1])] == ["one.py", "two.py"]

    marks = course.write("out/marks.csv", "student,item,points\nada,Bigg,1\nbob,total,9\n")
    grades = (out / "grades.csv").read_bytes()
    code, said = command(*words)
    assert code == 2 and "line 2: there is no check" in said and "line 3: `total` takes" in said
    assert (out / "grades.csv").read_bytes() == grades

    typed = b"student;item;points\r\nada;Big;0,5\r\nbob;total;2\r\n"
    marks.write_bytes(typed)
    for path in out.iterdir():
        if not path.name.startswith("marks."):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    course.write("class/bob/two.py", "second = 3\n")
    course.visible("cases.yaml", "- {name: New, input: {xs: [4]}, expect: 4}\n")
    assert command(*words)[0] == 0
    grades = {key: (final.score, final.stale) for key, final in finals(out).items()}
    assert grades == {"ada": (1.5, []), "bob": (None, ["total (the work has changed)"])}
    assert marks.read_bytes() == typed


def test_one_download_on_several_exercises(course, command):
    copy = {
        "exercises/total/exercise.yaml": "",
        "exercises/total/total.py": (course.exercise / "total.py").read_text(),  # untouched
        "exercises/essay/exercise.yaml": "",
        "exercises/essay/essay.py": "answer = 1\n",
        "exercises/essay/essay.md": "Because.",
    }
    for name, text in copy.items():
        course.write(f"class/ada/{name}", text)
    pack(course.root / "class/bob.zip", copy | {"exercises/total/total.py": FIRST_ONLY})
    course.write("class/cy/total.py", course.right)

    code, said = command("class", "total", "essay", "class", "--out", "week", "--jobs", "1")
    assert code == 0 and "grade gradebook week" in said
    course.write("week/essay/marks.csv", "student,item,points\nbob,Argues soundly,2.5\n")
    assert command("gradebook", "week", "--out", "sum")[0] == 0

    rows = table(course.root / "sum/gradebook.csv")
    assert {
        key: (row["total"], row["essay"], row["total_percent"]) for key, row in rows.items()
    } == {
        "ada": ("0", "unmarked", ""),
        "bob": ("1", "2.5", "50"),
        "cy": ("3", "missing", ""),
    }


@pytest.mark.parametrize(
    ("words", "problem"),
    [(["total", "total"], "have one name"), (["total", "essay", "--column=X"], "for one exercise")],
)
def test_what_several_exercises_cant_share(command, words, problem):
    code, said = command("class", *words, ".", "--out", "week")
    assert code == 2 and problem in said


def test_an_essay_under_another_name_is_pointed_out(course, command):
    for name in ("ada/essay.pdf", "bob/essay.md", "bob/notes.txt"):
        course.write(f"class/{name}", "Because.")
    for student in ("ada", "bob", "cy"):
        course.write(f"class/{student}/essay.py", "answer = 1\n")
    assert command("class", "essay", "class", "--out", "out", "--jobs", "1")[0] == 0
    rows = table(course.root / "out/grades.csv")
    assert {key: (row["status"], row["note"]) for key, row in rows.items()} == {
        "ada": ("needs_review", "There is no essay.md, only essay.pdf, essay.py."),
        "bob": ("graded", ""),
        "cy": ("needs_review", "There is no essay.md, only essay.py."),
    }
    course.write("exercises/essay/essay.py", "answer = ...\n")  # now there is code to grade
    assert command("class", "essay", "class", "--out", "out", "--jobs", "1")[0] == 0
    notes = {key: row["note"] for key, row in table(course.root / "out/grades.csv").items()}
    unread = "Missing: essay.md. Handed in, and not read: essay.pdf."
    assert notes == {"ada": unread, "bob": "", "cy": ""}


@pytest.mark.slow
def test_a_change_in_what_a_marked_item_is_worth_holds_its_marks_back(course, command):
    course.write("class/ada/essay.md", "Because.")
    course.write("class/ada/essay.py", "answer = 1\n")
    course.write("out/marks.csv", "student,item,points\nada,Argues soundly,4\n")
    words = "class", "essay", "class", "--out", "out", "--jobs", "1"
    assert "to confirm" not in command(*words)[1]
    course.write("exercises/essay/rubric.py", RUBRIC.replace("points=4", "points=8"))
    for _ in range(2):
        assert "ada: Argues soundly (it was out of 4, and is now out of 8)" in command(*words)[1]
        assert table(course.root / "out/grades.csv")["ada"]["final_score"] == ""
    assert command("review", "out", "--confirm-marks")[0] == 0
    assert table(course.root / "out/grades.csv")["ada"]["final_score"] == "4"


def test_files_that_stop_loading_for_different_reasons_are_not_one_group(course, command):
    sources = {"ada": "import nope", "bob": "\nimport nope", "cy": "1 / 0"}
    for student, source in sources.items():
        course.write(f"class/{student}.py", source)
    command("class", "total", "class", "--out", "out", "--jobs", "1")
    with open_class(course.root / "out") as folder:
        (group,) = wrong_alike(folder)
    assert group.members == ["ada", "bob"] and "No module named 'nope'" in group.title
