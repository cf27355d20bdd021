"""Properties and rubric items: an author's functions that take `solution`.

kind        the engine's side
replies     what a checker tells the engine
file        the author's file, in a checker: listing, drawing, replaying and shrinking
examples    an example as bytes, to be replayed
run         one example after another on one child, and whose fault a failure is
solution    what a property knows as `solution` and `reference`
program     what it knows as `program` and `reference_program`
files       what it knows as `files`
agreeing    `assert_agrees` and the tests for a tie, for a property against the reference
exhibits    what a rubric item returns, for a person to mark
mutating    the reference, made to change its arguments, for `verify`
"""
