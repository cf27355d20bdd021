"""The server of `grade review`, on the loopback address."""

import logging
import secrets
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from flask import Flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from grader.classroom.outputs.output import WrittenOutputs
from grader.classroom.review.desk import Desk
from grader.classroom.review.guard import LOOPBACK, guard
from grader.classroom.review.pages import folder_id, plain_refusal, review_pages
from grader.classroom.review.publisher import Publisher
from grader.classroom.storage.folder import open_class

MAX_REQUEST_MB = 10
_PORTS = range(20_000, 32_000)  # below those that systems hand out


def serve(folder: Path, announce: Callable[[str], None]) -> WrittenOutputs:
    """Serve the page until Ctrl-C, and then write the outputs once more.

    `announce` is called with the page's address.
    """
    with open_class(folder):
        pass  # what is wrong with the folder is said in the terminal, before there is a page
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # its log would repeat the token
    token, publisher = secrets.token_urlsafe(24), Publisher(folder)
    with _listening(folder) as listener:
        app = review_app(folder, token, publisher)
        server = make_server(LOOPBACK, 0, app, threaded=True, fd=listener.fileno())
        port = listener.getsockname()[1]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    publisher.follow()
    announce(f"http://{LOOPBACK}:{port}/{token}/")
    server.serve_forever()  # it returns at Ctrl-C
    return publisher.write_now()


def _listening(folder: Path) -> socket.socket:
    """Listen on the folder's usual port, where its older tabs look, or else on any free one."""
    try:
        return socket.create_server((LOOPBACK, _PORTS[int(folder_id(folder), 16) % len(_PORTS)]))
    except OSError:
        return socket.create_server((LOOPBACK, 0))


def review_app(folder: Path, token: str, publisher: Publisher) -> Flask:
    """Make the Flask app, which has the page at /TOKEN/."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_MB * 10**6
    guard(app, token)
    pages = review_pages(lambda: Desk(folder, publisher.trouble))
    app.register_blueprint(pages, url_prefix=f"/{token}")
    app.register_error_handler(HTTPException, plain_refusal)
    return app
