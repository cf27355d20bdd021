def label(number):
    """A ticket's number as it is printed: in three digits, starting again after 999.

    >>> label(7)
    '007'
    >>> label(1042)
    '042'
    """
    raise NotImplementedError


class Desk:
    """Serves people in the order in which they came.

    >>> desk = Desk()
    >>> desk.join("Ada")
    >>> desk.join("Bo")
    >>> desk.serve()
    Now serving Ada
    >>> desk.serve()
    Now serving Bo
    >>> desk.serve()
    Traceback (most recent call last):
      ...
    LookupError: nobody is waiting
    """

    def join(self, name):
        raise NotImplementedError

    def serve(self):
        raise NotImplementedError
