from . import prices


def total(counts):
    return sum(prices.price_of(item) * count for item, count in counts.items())
