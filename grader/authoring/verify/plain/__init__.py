"""Running the author's own files with no boundary, to see that `grade` gives Python's verdicts.

agreement   which verdicts are compared, and which differences are problems. Start here
runner      having a confined child run the checks and the answer together
operations  what that child is asked, and what it answers
child/      its side
"""
