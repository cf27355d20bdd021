"""Grading a whole class, from the LMS's download to its gradebook. Start reading at `grade`.

- student, lms/, own_work: who handed in what, and the files that an LMS takes back.
- run, worker, confinement, cluster, store: a warm grader a core, and outcomes for the next run.
- reports, folder: the reports as data, so that a graded class opens without being run again.
- decisions, marks, given_on, late_file, names: the instructor's files.
- final, lateness: the final grade, as a pure function of a report and those files.
- output, gradebook, results, for_lms, pages/, terminal: what people get.
- groups, missed, similar: what the class's pages find.
- review/: marking in the browser.
- term/: several exercises in one gradebook.
"""
