"""One file for each LMS. To add one, subclass `base.Lms` and list it in `table`."""
