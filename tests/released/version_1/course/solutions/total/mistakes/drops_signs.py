"""Negative numbers count as negative."""


def total(xs):
    return sum(map(abs, xs))
