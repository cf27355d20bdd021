def reverse(first):
    raise NotImplementedError
