"""Getting a course to students: as a copy without its secrets, or as a Gradescope autograder.

- release: making a copy's files, and checking that they give nothing away. Start reading here.
- left_out: the files in public folders that only secrets name.
- manifest: the `.release.json` that stands in for the secrets.
- delivery: writing a copy into a folder, around a student's work.
- reset: putting a stub back.
- gradescope/: the autograder.
"""
