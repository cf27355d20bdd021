"""Every route between a class and an LMS.

- download: whose each file is. Nothing is ever unpacked.
- roster, roster_file: the list of the class, and reading it.
- directory, enrolment: looking people up on it, and matching them to the download.
- grades, uploads: the files that the LMS takes back.
- systems/: what is particular to one LMS.
"""
