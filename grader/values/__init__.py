"""Plain values: how they cross the boundary, how they compare, and how they are shown."""
