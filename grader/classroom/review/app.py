"""The review page's server, on the loopback address.

Each request reads the class's folder anew, so none has stale data.
"""

import logging
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

import msgspec
from flask import Flask, Response, jsonify, render_template, request
from werkzeug.exceptions import BadRequest, HTTPException
from werkzeug.serving import make_server

from grader.classroom.outputs.output import WrittenOutputs
from grader.classroom.review.edits import MarkEdit, save_edits
from grader.classroom.review.guard import LOOPBACK, guard
from grader.classroom.review.publisher import Publisher
from grader.classroom.review.sheet import sheet_of
from grader.classroom.storage.folder import open_class
from grader.classroom.storage.reports import open_reports
from grader.errors import GradeError
from grader.report.code import code_html
from grader.report.exhibits import exhibits_html
from grader.report.html import failures_html, stylesheet
from grader.text import printable

MAX_REQUEST_MB = 10


def serve(folder: Path, announce: Callable[[str], None]) -> WrittenOutputs:
    """Serve the page until Ctrl-C, and then write the outputs once more.

    `announce` is called with the page's address.
    """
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


def review_app(folder: Path, token: str, publisher: Publisher) -> Flask:
    """Make the Flask app, which has the page at /TOKEN/."""
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_MB * 10**6
    app.jinja_env.filters["printable"] = printable
    guard(app, token)

    @app.get(f"/{token}/")
    def page() -> str:
        with open_reports(folder) as reports:
            title = reports.info().title
        return render_template("review.html", title=title, shared_styles=stylesheet())

    @app.get(f"/{token}/work")
    def work() -> str:
        asked = request.args
        return _work_html(folder, asked["submission"], asked["work"], asked["item"])

    @app.post(f"/{token}/marks")
    def marks() -> Response:
        try:
            edits = msgspec.convert(request.get_json(), list[MarkEdit])
        except msgspec.ValidationError as error:
            raise BadRequest(str(error)) from error
        with open_class(folder) as graded:
            refusals = save_edits(graded, edits)
            sheet = msgspec.to_builtins(sheet_of(graded))
        if not all(refusals):
            publisher.write_soon()
        return jsonify(sheet=sheet, refusals=refusals, trouble=publisher.trouble)

    @app.errorhandler(GradeError)
    def explain(error: GradeError) -> Response:
        return Response(printable(str(error)), 409, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    return app


def _work_html(folder: Path, submission: str, work: str, item: str) -> str:
    with open_reports(folder) as reports:
        result = reports.result(submission)
        listings = result.listings if result else reports.listings(work)
    checks = result.report.checks if result else []
    exhibited = [check for check in checks if check.exhibits]
    return render_template(
        "work.html",
        first=[check for check in exhibited if check.id == item],
        others=[check for check in exhibited if check.id != item],
        exhibits_html=exhibits_html,
        code=code_html(listings),
        result=failures_html(result.report) if result else "",
    )
