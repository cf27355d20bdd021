"""The boundary between the grader and a student's code.

The process that decides the grade never runs student code, and the process that runs student code
never holds an answer:

    engine or checker                              a child
    session ── channel ── transport ────────────>  child.responder
                  protocol: typed records of bounded data

A launcher starts each child from a clean interpreter that never sees a submission or an input. The
child confines itself, loads the submission (`children`) and answers requests. From then on it is
the student's: every byte from it is untrusted, and its limits are enforced from outside.

Plain data crosses by value, and what can change is then kept alike on both sides (`mirror`).
Anything else stays where it is (`objects`). What a feature asks of a
child, beyond calls and operators, is a typed record in `operations`.

A student's failure is a `Fault`. The sandbox's own failure is a `GraderError`.

student_code      what a child is given
children          starting, confining, watching and reusing children
loading           having a child load the code, and skipping statements that stop it
provided          the names of provided.py, and pasted copies of them
chance            seeding every source of randomness
session           one check's conversation with a child
calls             what a session records of each operation
channel           sending and receiving, under the time limits
protocol          every message, and the reading of one that may be forged
faults            how a conversation can end early
scratch           a child's folder
data_file_cache   passing a large data file from child to child
fonts             matplotlib's list of fonts, kept between runs
readable          proving that confined code can read its libraries
exposure          finding out what confined code could reach
"""
