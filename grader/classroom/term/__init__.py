"""Several exercises in one gradebook. Start reading at `book`.

- sheets, old_folders: each exercise's final grades.
- people: who is who from one exercise to the next.
- totals: weights and dropped scores.
"""
