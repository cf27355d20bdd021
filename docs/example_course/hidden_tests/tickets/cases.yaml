- name: Each desk has its own queue
  why: Cy is the only one who joined the second desk.
  doctest: |
    >>> first, second = Desk(), Desk()
    >>> first.join("Ada")
    >>> second.join("Cy")
    >>> second.serve()
    Now serving Cy
