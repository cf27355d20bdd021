"""Marking some of a test's parameters as slow."""

import pytest


def slow(*values, **options):
    """Return one set of parameters that only `make test-all` runs."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)


def first_is_quick(values):
    """Return the values of one parameter, with all but the first marked as slow."""
    first, *others = values
    return [first, *map(slow, others)]
