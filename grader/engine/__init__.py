"""Running an exercise's checks on a submission. Start reading at `grader`."""
