"""Objects that stay on their own side of the boundary, and are used by reference."""
