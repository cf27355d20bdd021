"""The files that a class's folder gives to people and to the LMS.

- output: writing them all, and removing those that are out of date. Start reading here.
- drawing: all that is shown of one student, as a task for a worker.
- own_files: replacing a file without losing what somebody else put there.
- grades_file: grades.csv.
- results: each student's JSON.
- for_lms: the files to upload.
- pages/: the HTML.
"""
