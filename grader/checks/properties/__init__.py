"""Properties and rubric items: an author's functions that take `solution`.

kinds       the engine's side
file        the author's file, in a checker: listing, drawing, replaying and shrinking
run         one example after another on one child, and whose fault a failure is
meddling    the reference, made to change its arguments, for `verify`
solution    what a property knows as `solution` and `reference`
"""
