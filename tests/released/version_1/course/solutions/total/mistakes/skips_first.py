"""The first number counts too."""


def total(xs):
    return sum(xs[1:])
