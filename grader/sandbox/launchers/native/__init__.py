"""Children and checkers that are processes of this machine."""
