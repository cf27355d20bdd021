"""Try a year that 400 divides."""


def is_leap(year):
    return year % 4 == 0 and year % 100 != 0
