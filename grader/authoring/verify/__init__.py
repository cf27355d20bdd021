"""`grade verify`, which grades the tests themselves. Start reading at `verifying`."""
