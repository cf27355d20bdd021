"""Write in essay.md."""
