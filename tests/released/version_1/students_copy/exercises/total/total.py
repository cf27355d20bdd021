def total(xs):
    """Add up the numbers."""
