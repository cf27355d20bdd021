"""Every route between a class and an LMS.

- download, attempts: whose each file is, and which attempt counts. Nothing is ever unpacked.
- roster, roster_file: the list of the class, and reading it.
- enrolment, repositories, groups: matching its people to the download.
- class_list: the roster and groups of one run, which a class folder keeps for the next.
- grades, uploads: the files that the LMS takes back.
- systems/: what is particular to one LMS.
"""
