"""What Linux offers for confinement. Both sides of the boundary import this."""
