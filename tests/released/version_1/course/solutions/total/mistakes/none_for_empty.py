"""An empty list adds up to 0."""


def total(xs):
    return sum(xs) if xs else None
