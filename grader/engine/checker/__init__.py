"""Checkers: the processes in which an author's code runs.

    engine ──task──> checker ──calls──> child
    pool, calls      process, guard

A checker loads the files of one kind of check, visible or hidden, and is then copied for each task.
So every check sees the author's modules as freshly loaded. It acts on what a student returns, so it
is confined, and the engine reads only JSON from it.
"""
