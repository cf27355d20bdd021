"""The server's routes. No address of a student's page names a student: it shows whoever asks.

- app: the Flask app, its headers, limits and refusals.
- sign_in: who is asking. Each group of routes below lets in only its own role.
- students, api, staff: the pages for students, the interface for `grade submit`, and staff's pages.
- own_work: what the first two share.
- final_grades: a class folder's grades, for published marks.
- limits, downloads: how often one may ask, and sending files back.
"""
