"""Lessons, their figures and flashcards. None of it takes part in grading.

| File | Job |
|---|---|
| `lesson.py`, `figure.py` | read a lesson's page, and its step-by-step figures |
| `cards.py`, `reviews.py` | read a course's flashcards, and keep a learner's history of them |
| `prose.py` | reads the YAML of figures and cards |
"""
