"""Trying the reference before any student's turn, to learn how an exercise must be graded.

fitness         whether WebAssembly can grade it
secret_data     which of its data files the students' code can do without
compared_files  those of them that no example may open
"""

from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions, Scores


def reference_scores(grader: Grader) -> Scores:
    """Score the reference, but not on written work: a model may judge that."""
    assert grader.reference
    checks = [check for check in grader.reference_checks if not check.is_written_work]
    options = ScoreOptions(checks=checks, blame_exercise=False, remember=True)
    return grader.score(grader.reference, options)
