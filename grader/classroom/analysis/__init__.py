"""What shows only across a class: shared mistakes, missing cases and similar work."""
