"""serve.sqlite: the links, the hand-ins and what came of them.

- database: the file, its format and its transactions.
- accounts, hand_ins, marking: its tables.
"""
