"""Explaining a result."""
