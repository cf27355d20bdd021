"""The student's side of the boundary. No library is imported here but the standard one.

server          the clean interpreter from which children start; also browser and wasm/
responder       one child's loop: it reads a request, does it and replies
objects         the objects that either side holds of the other
mirrored        the child's side of the mirror
renewal         using a child for another check
streams         standard output and error
wrapping        putting our own code around a built-in function
confine/        limits and the kernel's guards
load/           compiling and running the top level
explain/        traces, and the values on a line that raised
handlers        how a feature's operation finds its handler
features        the list of the modules with handlers

The handlers are in doctests, modules, patch_sync, notebook/, programs/ and student_tests/.
"""
