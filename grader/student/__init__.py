"""A student's loop: where they stand in the course, their hints, and the watch screen."""
