"""Ways to start a child. `base` says what the engine asks of one."""
