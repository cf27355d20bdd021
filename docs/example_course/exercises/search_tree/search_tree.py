def insert(tree, value):
    raise NotImplementedError
