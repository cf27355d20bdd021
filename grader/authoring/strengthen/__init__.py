"""`grade strengthen`: finding the checks that an exercise lacks. `grade new --from` uses it too.

strengthening  the command's steps; start here
covering       choosing few and small inputs that expose many wrong answers
classwork      comparing a class's passing work with the reference, on every core
disputes       telling a mistake from a question that the task leaves open
property_file  the source of a hidden property against the reference
terminal       what is printed
"""
