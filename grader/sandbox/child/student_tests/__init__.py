"""The two children of a student's own tests: the tester, and the implementation under test."""
