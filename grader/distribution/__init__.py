"""Getting a course to students: as a copy without its secrets, or as a Gradescope autograder."""
