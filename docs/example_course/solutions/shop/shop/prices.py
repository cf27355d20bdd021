PRICES = {"tea": 250, "bun": 120}


def price_of(item):
    return PRICES[item]
