"""`grade review`: a page on this machine for marking by hand. It runs no student code."""
