"""The files and the summary that a class gives to people and to the LMS."""
