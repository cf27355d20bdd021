"""The boundary between the grader and a student's code.

The process that decides the grade never runs student code, and the process that runs student code
never holds an answer:

    grader                           fork server                  one child for each check
    session ── channel ── launcher ── inside.server ── fork ───>  inside.confine, inside.worker
       └───────────────── wire: data only, bounded ─────────────────────┘

The fork server is a clean interpreter that never sees a submission or an input. A child confines
itself as the `policy` says, loads the submission and answers requests. From then on it is the
student's: every byte from it is untrusted, and the `channel` enforces its limits from outside.

Plain data crosses by value. Anything else stays where it is: the grader holds a student's object
by a handle (`proxy`), and lends a check's own objects under a guard (`lending`). `crossing`
keeps the table of both.

A student's failure is a `Fault`. The sandbox's own failure is a `GraderError`.
"""
