"""An autograder for Gradescope.

| File | Job |
|---|---|
| `archive.py` | builds the zip |
| `options.py` | the instructor's choices, which travel in the zip |
| `runner.py` | what runs on the service |
| `grading.py` | turns a grading into results |
| `history.py` | reads which of a student's earlier uploads were graded |
| `tries.py` | decides whether an upload is graded, and what the student is told of their tries |
"""
