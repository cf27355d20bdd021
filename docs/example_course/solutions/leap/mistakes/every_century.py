"""Try a year that 100 divides, and 400 does not."""


def is_leap(year):
    return year % 4 == 0
