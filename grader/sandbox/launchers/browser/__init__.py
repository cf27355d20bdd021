"""Children and checkers in a browser's worker, where there is one thread and no operating system.

The engine, the checkers and the children each have an interpreter of their own in WebAssembly. A
process is an image of one interpreter's memory, and it runs inside the call that waits for it.
grader/site/runtime/processes.js keeps the processes, and `system` has the calls to it.

`launchers` is the engine's side, `checker_host` a checker's, and `processes` is how either holds
another process. `compat` hides differences from native Python, and `missing_features` notes those
that can't be hidden.
"""
