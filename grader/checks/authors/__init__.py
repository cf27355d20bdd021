"""What an author's code meets in a checker, whichever kind of check it belongs to."""
