"""You build a new list. Change each node's `next` instead."""

from provided import Node


def reverse(first):
    done = None
    while first is not None:
        done, first = Node(first.value, done), first.next
    return done
