"""Several exercises in one gradebook.

- book: the command from start to finish. Start reading here.
- sheets: each exercise's final grades.
- people, absence: each person's rows, and whether one who has none handed in nothing.
- weights, totals: what each exercise counts for, and a student's total.
- table: gradebook.csv, and the summary for the terminal.
"""
