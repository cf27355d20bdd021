"""Quizzes: questions with lettered options, whose key lies with the hidden tests."""
