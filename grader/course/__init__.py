"""An exercise's files: what they say, whose they are, and what an outcome depends on."""
