"""`grade review`: a page on this machine for marking by hand. It runs no student code.

- app, guard: the server, and who may use it.
- pages, desk: its routes, which `grade serve` has too, and one marker's view of the class.
- sheet, edits: what the page is sent, and what it sends back.
- publisher: keeping the folder's other files in step with the marks.
- static/: the page's scripts. Start at main.js.
"""
