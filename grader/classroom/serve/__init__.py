"""`grade serve`: students hand in, and each exercise's class folder follows.

A hand-in is stored, acknowledged, queued, and graded by one of the class's workers. A little later
the class folder is written from the stored results, by the code that `grade class` uses.

- server: the command from start to finish. Start reading here.
- office: the running parts, which the pages share.
- course: the instructor's files as they are now. offers reads serve.yaml, and people the lists.
- terms: the rules of tries, closing times and which hand-in counts. It reads no file or clock.
- intake, receipts: taking a hand-in, and what its student is told of it.
- queue, editions: whose turn it is, and the workers for an exercise as its files are now.
- keeper, class_folder: when a class folder is written, and how.
- storage/: serve.sqlite, which holds all that can't be made again.
- web/: the pages, the interface for `grade submit`, and who may use which.
"""
