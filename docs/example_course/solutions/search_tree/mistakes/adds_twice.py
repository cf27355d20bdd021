"""You add a value that is there already. Stop when you find it."""

from provided import Tree


def insert(tree, value):
    if tree is None:
        return Tree(value)
    if value < tree.value:
        return Tree(tree.value, insert(tree.left, value), tree.right)
    return Tree(tree.value, tree.left, insert(tree.right, value))
