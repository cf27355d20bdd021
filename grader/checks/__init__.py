"""The kinds of check. Each runs on the grader's side, and reaches the student through a Session."""
