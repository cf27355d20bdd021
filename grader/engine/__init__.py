"""The engine grades a submission. Start reading at `Grader.grade` in `grader`.

Each file imports only from those below it, so the engine never calls itself:

    grader           one exercise, ready to grade: score, explain, report
    explain/         smaller examples, traces and the likely mistake. It changes no verdict
    blame            withholding a score where the exercise or the launcher is at fault
    reporting        from outcomes to a Report
    scoring          running the checks in order: all that decides the grade
    retiming         running a check with less or more time, to learn what a timeout means
    rules            what one check's outcome means for another's
    open_submission  a submission being graded: reuse a check's outcome, or run the check
    ahead            running the last checks on a second core
    rehearsal        running a check with no student, to learn which files it uses
    processes        where checks run: a fresh child for each, or one that they share
    inspection       what is wrong with the file as a whole
    collecting       asking each kind of check for its checks
    loaded           what every grading of one exercise has in common
    checker/         the processes in which an author's code runs
    cache            outcomes that are kept for later; `fingerprint` makes their keys

`trials/` stands above `grader`. It tries the reference before any student's turn.
"""
