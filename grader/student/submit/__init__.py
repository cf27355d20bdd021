"""Handing in to `grade serve`, with `grade submit` or from `grade watch`.

- links: a student's personal link, and remembering it.
- upload, neighbours: choosing the files to send.
- client: talking to the server.
- panel: the steps of a hand-in on the watch screen.
"""
