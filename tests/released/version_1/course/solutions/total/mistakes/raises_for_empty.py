"""An empty list has no first number."""


def total(xs):
    return xs[0] + sum(xs[1:])
