"""Grading a whole class, from the LMS's download to its gradebook.

Start reading at `grade_class` in grading/grade.py.

A run keeps its reports as data in reports.sqlite (storage/reports.py), which it replaces whole. The
final grade is never stored. marking/final.py works it out from a report, marks.csv and late.yaml
each time that `open_class` opens the folder. Every output, the review page and the gradebook start
from there, so none of them runs student code.

Each part imports only from those above it:

- records, cells: a student and an exercise as data; the text of a spreadsheet's cells.
- identity: the one place that decides who is who.
- lms/: who handed in what, and the files that an LMS takes back.
- marking/: the instructor's marks and late policy, and the final grade.
- storage/: the reports and outcomes that a class's folder keeps, and `open_class`.
- analysis/: shared mistakes, missing cases and similar work.
- outputs/: grades.csv, each student's result and the HTML pages.
- grading/: `grade class`, which keeps a warm grader on each core.
- terminal: what `grade class` and `grade review` print.
- review/: `grade review`, for marking in the browser.
- term/: `grade gradebook`, which joins several exercises.
- serve/: `grade serve`, which takes hand-ins and keeps each exercise's folder up to date.
"""
