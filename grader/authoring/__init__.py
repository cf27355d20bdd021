"""The author's tools: start or import an exercise, add a case, and grade the tests themselves."""
