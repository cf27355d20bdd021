"""NumPy's and pandas' values: how they cross, and how a case writes, compares and shows them.

Neither library is imported until one of its values is met.
"""
