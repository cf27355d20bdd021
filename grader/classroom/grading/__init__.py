"""Grading every student's work on a pool of workers. Start reading at `grade`."""
