"""Several exercises in one gradebook.

- book: the command from start to finish. Start reading here.
- sheets: each exercise's final grades.
- people: who is who from one exercise to the next.
- weights, totals: what each exercise counts for, and a student's total.
- table: gradebook.csv, and the summary for the terminal.
"""
