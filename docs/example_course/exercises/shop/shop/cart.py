from . import prices  # noqa: F401


def total(counts):
    raise NotImplementedError
