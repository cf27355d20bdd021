"""Lessons, their figures and flashcards. None of it takes part in grading."""
