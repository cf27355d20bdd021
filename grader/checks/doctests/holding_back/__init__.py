"""Hidden examples such as `np.isclose(mean, 3.5)`, whose answer is in their source.

Such an example runs in a checker. The child is asked only for the student's pieces of it, here
`mean`, and each comparison is made on copies of what it gave.

checker      the tasks of that checker. Start here
vocabulary   which names mean a built-in or a library, and which mean something of the student's
judgements   which parts of an example judge a result
pieces       a stretch of an example that judges nothing, and so may run on either side
rewriting    turning an example into code that calls the evaluator for each piece and comparison
evaluator    running that code, and choosing a side for each piece
comparing    making one comparison, on copies
leaks        the examples whose answers can't be held back, for `import` and `verify` to name
handles      the values that are in the child, and how values go there and come back
"""
