"""Children and checkers that are processes of this machine.

- `policy` decides how they are confined, and what they may read.
- `children` and `checkers` are the two launchers, on the engine's side.
- `checker_host` is where a checker begins. A child begins in `sandbox/child/server.py`.
- `processes` starts clean interpreters, keeps them warm and measures them.
- `warm_libraries` keeps interpreters that have imported pandas and its like.
- `forking` is both ends of asking a warm interpreter for a copy.
- `sockets` carries the messages.
"""
