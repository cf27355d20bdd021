"""A class's HTML pages. Each is one file that needs no network.

overview   report.html, for the instructor
figures    what it counts
feedback   a student's own page
similar    similar.html, for the instructor
drawing    the templates' environment
"""
