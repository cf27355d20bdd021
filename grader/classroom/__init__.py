"""Grading a whole class, from the LMS's download to its gradebook. Start reading at `grade`.

- lms_layouts, roster, enrolment: who handed in what. Nothing is ever unpacked.
- run, worker, cluster, store: one warm grader a core, and outcomes kept for the next run.
- output, gradebook, overview, terminal: what the instructor gets.
"""
