"""Running the student's file as a program."""
