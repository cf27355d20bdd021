"""The boundary between the grader and a student's code.

The process that decides the grade never runs student code, and the process that runs student code
never holds an answer:

    engine or checker                              a child
    session ── channel ── transport ────────────>  child.responder
                  protocol: typed records of bounded data

A launcher starts each child from a clean interpreter that never sees a submission or an input. The
child confines itself, loads the submission (`children`) and answers requests. From then on it is
the student's: every byte from it is untrusted, and its limits are enforced from outside.

Plain data crosses by value. Anything else stays where it is (`objects`).

A student's failure is a `Fault`. The sandbox's own failure is a `GraderError`.
"""
