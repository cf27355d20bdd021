"""What a child does to run an author's checks itself. It never holds a student's code.

running     loading one answer after another, and the checks' own files
suites      running tests, with pytest as it comes
properties  running properties, with the real module as `solution`
watching    telling a verdict from an accident of this setting
"""
