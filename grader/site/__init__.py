"""A course as static pages, which grade in the learner's browser.

As the site is built:

- build, folder: putting its files together, and writing them. Start reading at `build`.
- page/: what the learner sees.
- downloads, bytecode/: Pyodide, the libraries and the editor, fetched and compiled.
- portability: warnings about what a browser can't run.

In the browser:

- runtime/: the JavaScript that runs the engine on Pyodide.
- service, flashcards: the Python that answers the page's requests.
- quiz_result: a quiz's result, in the words of its form.
- older_python, older_library: code that runs there, but would not on the course's Python.
"""
