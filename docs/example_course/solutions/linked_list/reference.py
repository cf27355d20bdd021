def reverse(first):
    done = None
    while first is not None:
        rest = first.next
        first.next = done
        done, first = first, rest
    return done
