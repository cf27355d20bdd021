"""Grading a whole class, from the LMS's download to its gradebook. Start reading at `grade`.

- student, lms/, own_work: who handed in what, and the files that an LMS takes back.
- run, worker, cluster, store: one warm grader a core, and outcomes kept for the next run.
- reports, folder: the reports as data, so that a graded class opens without being run again.
- marks, given_on, late_file, decisions: the instructor's files.
- final, lateness: the final grade, as a pure function of a report and those files.
- output, gradebook, results, feedback, overview, terminal: what people get.
- term/: several exercises in one gradebook.
"""
