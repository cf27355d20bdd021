"""A graded class whose essays are still to be marked, for the tests of `grade review`."""

import csv

HOSTILE = "<img src=x onerror=alert(1)>"
RUBRIC = '''
from grader import check

@check(points=4, criterion="It says why.")
def test_essay(files):
    """Essay"""
    return files["why.md"]
'''


def declare_essay(room):
    """Add 4 points for an essay to the 4 automatic ones."""
    settings = "title: Total\nfunction: total\nfiles: [why.md]\n"
    room.write("course/exercises/total/exercise.yaml", settings)
    room.write("course/exercises/total/why.md", "")
    room.write("course/exercises/total/rubric.py", RUBRIC)


def grade_essays(room):
    """Grade a class with essays. Bob and Cy are wrong in the same way."""
    declare_essay(room)
    codes = {
        "ada": room.RIGHT,
        "bob": room.FIRST_ONLY,
        "cy": f"{room.FIRST_ONLY}# Cy's\n",
        "dee": f"{room.RIGHT}# </pre>{HOSTILE}\n",
    }
    for name, code in codes.items():
        room.write(f"class/{name}/total.py", code)
        room.write(f"class/{name}/why.md", f"The essay of {name}. {HOSTILE}")
    room.grade()
    return room


def marks(room):
    with (room.out / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return sorted(tuple(row) for row in list(csv.reader(file))[1:])
