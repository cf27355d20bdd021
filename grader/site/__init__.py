"""A course as static pages, which grade in the learner's browser.

`build` writes the site. `page/` makes what the learner sees. `runtime/` is the JavaScript under it,
which runs the engine on Pyodide and calls `service` there.
"""
