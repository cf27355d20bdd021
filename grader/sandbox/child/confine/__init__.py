"""What a child does to itself before any student code runs.

`confining` applies the limits and the kernel's guards. Before the fork it also installs the other
modules, which adapt the standard library to the confinement. None of those is a guard:

- `own_files` makes calls work in the scratch folder that the kernel must refuse everywhere.
- `refusals` puts the kernel's refusals into plain words.
- `threads` fits threads' stacks and locks into the limits.
- `account` stands in for the machine's list of users.
"""
