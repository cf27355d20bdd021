"""What shows only across a class.

- groups: students who are wrong in the same way.
- missed: wrong work that no case catches.
- similar: pairs who share code.
"""
