"""Grading every student's work on a pool of workers.

- grade: the command from start to finish. Start reading here.
- own_work: finding this exercise's submission among a student's files.
- run: handing submissions to the workers, and storing what comes back.
- drawings: having the workers draw the pages.
- worker, cluster: a worker on this machine, and the same on Dask.
- hurry: giving up early on slow work, where others are waiting.
- messages: what passes between the run and its workers.
"""
