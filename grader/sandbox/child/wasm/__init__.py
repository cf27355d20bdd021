"""What a child needs in WebAssembly, and only there.

`template` is the image's main module. `compat` and `files` make its Python behave like a native
child's, and guard nothing. The host, in `sandbox/launchers/wasm/`, does the confining.
"""
