"""Reading an exercise from a course's folders."""

from grader.course.exercise import Case, Exercise, Limits
from grader.course.loading import list_exercises, load_exercise

__all__ = ["Case", "Exercise", "Limits", "list_exercises", "load_exercise"]
