"""`grade verify`, which grades the tests themselves.

verifying.py     the steps: right answers, known mistakes and the stub. Start here
mutation.py      trying the checks on the reference's mutants
mutants_file.py  mutants.yaml
kinds/           what is done for only one kind of check
plain/           running the author's files with no boundary too, and comparing the verdicts
findings.py      the results, as data
terminal.py      drawing them
"""
