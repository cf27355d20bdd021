collect_ignore = ["version_1"]  # its courses have test files of their own
