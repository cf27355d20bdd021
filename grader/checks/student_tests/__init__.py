"""A student's own tests, run on the reference and on each known mistake.

    tester <──messages──> engine <──messages──> implementation
    pytest, their tests   relay                 the author's code

Both ends are confined children, and both are new for each implementation. The tester is given the
same files and arguments each time, so only the implementation's answers can differ.

kind         the checks, and what each run earns
interface    the names that the tests may use
trial        one run of the tests on one implementation
relay        what may pass between the two children
explaining   what a student is told of a test that fails

The children's halves are `tester` and `facade` in sandbox/child/.
"""
