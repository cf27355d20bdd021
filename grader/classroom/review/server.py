"""Serving the page on the loopback address until the instructor stops it."""

import logging
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

from werkzeug.serving import make_server

from grader.classroom.outputs.output import WrittenOutputs
from grader.classroom.review.app import review_app
from grader.classroom.review.guard import LOOPBACK
from grader.classroom.review.publisher import Publisher
from grader.classroom.storage.folder import open_class


def serve(folder: Path, announce: Callable[[str], None]) -> WrittenOutputs:
    """`announce` is given the page's address. After Ctrl-C the outputs are written once more."""
    with open_class(folder):
        pass  # what is wrong with the folder is said in the terminal, before there is a page
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # its log would repeat the token
    token, publisher = secrets.token_urlsafe(24), Publisher(folder)
    server = make_server(LOOPBACK, 0, review_app(folder, token, publisher), threaded=True)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    publisher.write_soon()  # marks.csv may have been edited by hand
    announce(f"http://{LOOPBACK}:{server.port}/{token}/")
    server.serve_forever()  # it returns at Ctrl-C
    return publisher.write_now()
