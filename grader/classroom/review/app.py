"""The review page's server, on the loopback address.

Each request reads the class's folder anew, so none has stale data.
"""

import logging
import secrets
import signal
import socket
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from posixpath import basename
from urllib.parse import urlencode

import msgspec
from flask import Flask, Response, jsonify, render_template, request, send_file
from werkzeug.exceptions import BadRequest, HTTPException, NotFound
from werkzeug.serving import make_server

from grader.classroom.marking.decisions import LostMarks
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.output import WrittenOutputs
from grader.classroom.outputs.pages import script
from grader.classroom.review.edits import MarkEdit, save_edits
from grader.classroom.review.guard import LOOPBACK, guard
from grader.classroom.review.publisher import Publisher
from grader.classroom.review.sheet import sheet_of
from grader.classroom.storage.folder import open_class
from grader.classroom.storage.reports import Reports, open_reports
from grader.errors import GradeError
from grader.report.code import code_html
from grader.report.exhibits import exhibits_html
from grader.report.html import failures_html, stylesheet
from grader.storage import digest
from grader.text import printable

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
        return socket.create_server((LOOPBACK, _PORTS[int(_folder_id(folder), 16) % len(_PORTS)]))
    except OSError:
        return socket.create_server((LOOPBACK, 0))


def _folder_id(folder: Path) -> str:
    return digest(str(folder.resolve()))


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
        return render_template(
            "review.html", title=title, shared_styles=stylesheet(), folder_id=_folder_id(folder)
        )

    @app.get(f"/{token}/search.js")
    def search() -> Response:
        return Response(script("search.js")[0], mimetype="text/javascript")

    @app.get(f"/{token}/work")
    def work() -> str:
        with open_reports(folder) as reports:
            return _work_html(reports, _row_asked_for(reports), request.args["item"])

    @app.get(f"/{token}/attachment")
    def attachment() -> Response:
        # It is only ever a download: a student's file that was shown here could read the token.
        with open_reports(folder) as reports:
            row, path = _row_asked_for(reports), request.args["path"]
            content = reports.attachment(row.attachments.get(path, ""))
        if content is None:
            raise NotFound("The student handed in no such file.")
        name = printable(f"{row.page} {basename(path)}").replace("\n", " ")
        kind = "application/octet-stream"
        return send_file(BytesIO(content), kind, as_attachment=True, download_name=name)

    @app.post(f"/{token}/lost-marks")
    def settle_lost_marks() -> Response:
        with open_class(folder, restore=request.get_json() != {"restore": False}):
            return jsonify()

    @app.post(f"/{token}/marks")
    def marks() -> Response:
        try:
            edits = msgspec.convert(request.get_json(), list[MarkEdit])
        except msgspec.ValidationError as error:
            raise BadRequest(str(error)) from error
        with open_class(folder) as graded:
            refusals = msgspec.to_builtins(save_edits(graded, edits))
            sheet = msgspec.to_builtins(sheet_of(graded))
        return jsonify(sheet=sheet, refusals=refusals, trouble=publisher.trouble)

    @app.errorhandler(GradeError)
    def explain(error: GradeError) -> Response:
        if isinstance(error, LostMarks):  # the page has buttons in place of the commands
            return Response(printable(error.losses), 409, {"X-Lost-Marks": "yes"}, "text/plain")
        return Response(printable(str(error)), 409, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    return app


def _row_asked_for(reports: Reports) -> GradebookRow:
    """Return the student's row, if it still has the work that the page knows of."""
    for row in reports.rows():
        if (row.student.key, row.marked_work) == (request.args["student"], request.args["work"]):
            return row
    raise NotFound("Other work has been graded since. Reload the page to see it.")


def _work_html(reports: Reports, row: GradebookRow, item: str) -> str:
    result = reports.result(row.submission)
    listings = result.listings if result else reports.listings(row.work)
    whose = {"student": row.student.key, "work": row.marked_work}
    links = {path: f"attachment?{urlencode(whose | {'path': path})}" for path in row.attachments}
    checks = result.report.checks if result else []
    exhibited = [check for check in checks if check.exhibits]
    return render_template(
        "work.html",
        first=[check for check in exhibited if check.id == item],
        others=[check for check in exhibited if check.id != item],
        exhibits_html=exhibits_html,
        attachments=links,
        code=code_html(each for each in listings if each.is_text or not links),
        result=failures_html(result.report) if result else "",
    )
