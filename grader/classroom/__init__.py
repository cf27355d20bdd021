"""Grading a whole class, from the LMS's download to its gradebook. Start reading at `grade`.

- files, download, roster, choice: who handed in what. Nothing is ever unpacked.
- run, crew, cluster, worker, store: one warm grader a core, and outcomes kept for the next run.
- output, gradebook, overview: what the instructor gets.
"""
