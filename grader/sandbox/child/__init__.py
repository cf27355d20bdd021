"""The student's side of the boundary. It imports the standard library, `wire` and `operations`."""
