"""From a report to a final grade: a person's marks, and penalties for late work."""
