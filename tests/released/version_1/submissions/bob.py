def total(xs):
    return sum(abs(x) for x in xs)
