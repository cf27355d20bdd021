"""An item that is bought twice is paid for twice."""

from . import prices


def total(counts):
    return sum(prices.price_of(item) for item in counts)
