"""Reading an exercise from a course's folders."""

from grader.exercise.course import list_exercises, load_exercise
from grader.exercise.model import Case, Exercise, Limits

__all__ = ["Case", "Exercise", "Limits", "list_exercises", "load_exercise"]
