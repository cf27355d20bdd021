"""An author's pytest and unittest files, run by real pytest on the grader's side.

listing     which tests there are; this never depends on the student
process     one warm pytest process for each submission, asked for one test at a time
warming     the part of pytest's start that is done before the fork
runner      the plugin inside that process
survey      what the suite's source says about the student's module
stand_in    what `import NAME` gives a test
mirroring   what a test patches or changes in place, repeated for the student's code
"""
