"""From a report to a final grade: a person's marks, and penalties for late work.

- decisions: the instructor's files, read together and applied. Start reading here.
- marks, given_on, history: marks.csv, which work each mark was given on, and every earlier mark.
- late_file, lateness: late.yaml, and what being late costs.
- names: which student or check a typed name means.
- final: the arithmetic, and a student's row in the gradebook.
"""
