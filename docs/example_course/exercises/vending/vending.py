"""Sells one drink. Run it as `python vending.py 50`."""

raise NotImplementedError
