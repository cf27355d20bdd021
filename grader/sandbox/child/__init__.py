"""The student's side of the boundary. No library is imported here but the standard one."""
