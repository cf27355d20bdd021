"""The instructor's tools: start an exercise, add a case, and grade the tests themselves."""
