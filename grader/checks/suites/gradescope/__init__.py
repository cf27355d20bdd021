"""Running a suite that was written for Gradescope, by the rules of gradescope-utils' runner.

library   what `import gradescope_utils` gives, whether or not it is installed
marks     what its decorators say of a collected test: its points, its place and who sees it
kind      the tests that Gradescope hides, though they lie among the visible ones

`exercise/gradescope/` reads the source of such a suite, and cuts the hidden tests out of it.
"""
