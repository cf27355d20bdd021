"""A student's commands: where they stand in the course, what to do next, and the watch screen.

- progress: which exercises are started or done.
- watch, watched, events: `grade watch`, the exercise that it grades, and its keys and saves.
- screen: drawing the course's list and the watch screen.
- reader, figure: a lesson as slides.
- hints, solution, cards: `grade hint`, `grade solution` and `grade cards`.
- self_marking: `grade self-mark`.
- submit/: `grade submit`, and handing in from the watch screen.
- only: grading a few checks, with --only.
- debug, debuggee: `grade debug`, and the process that it starts.
"""
