"""Every route between a class and an LMS. What is particular to one LMS is in `systems`.

- download: whose each file is. Nothing is ever unpacked.
- roster_file, roster, directory, enrolment: who is in the class, and who of them handed in what.
- grades, uploads: the files that the LMS takes back.
"""
