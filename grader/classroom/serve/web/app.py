"""The Flask app: its headers, its limits, and how it refuses."""

from pathlib import Path

from flask import Flask, Response, g, render_template, request
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge

from grader.classroom.outputs.pages import GRADE_STYLES
from grader.classroom.review.guard import SAFE_HEADERS, is_from_another_site
from grader.classroom.serve.office import Office
from grader.classroom.serve.web import api, sign_in, staff, students
from grader.classroom.serve.web.limits import RateLimit
from grader.classroom.serve.web.own_work import MOST_FILES
from grader.classroom.serve.web.sign_in import LoginProxy, WebServer
from grader.errors import GradeError, UsageError
from grader.report.html import FRAME_STYLES
from grader.report.receipt import UPLOAD_MB
from grader.text import count, printable

_FORM_BYTES = 10**6  # of any request but a hand-in or a marker's
_STYLES = *FRAME_STYLES, GRADE_STYLES, Path(__file__).parent / "static/serve.css"
_HEADERS = SAFE_HEADERS | {
    "Content-Security-Policy": SAFE_HEADERS["Content-Security-Policy"].replace(
        "form-action 'none'", "form-action 'self'"
    ),
    "Referrer-Policy": "same-origin",  # with none at all, a form's Origin would be "null"
    "Cross-Origin-Resource-Policy": "same-origin",
}
_OUR_FAULT = (
    "The server could not do that, and has kept nothing of it. Try again in a minute, and tell "
    "your instructor if it goes on."
)


def make_app(office: Office, address: str, proxy: LoginProxy | None) -> Flask:
    """Make the app. `address` is where people find it."""
    app = Flask(__name__)
    server = WebServer(office, address, proxy, RateLimit(900, "pages"), RateLimit(20, "hand-ins"))
    app.extensions["grade"] = server
    app.config["MAX_CONTENT_LENGTH"] = _FORM_BYTES
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters["counted"] = count
    app.jinja_env.globals["course"] = office.course.title
    for routes in (sign_in.pages, students.pages, api.routes, staff.pages()):
        app.register_blueprint(routes)
    styles = b"\n".join(map(Path.read_bytes, _STYLES))
    app.add_url_rule("/style.css", "style", lambda: Response(styles, mimetype="text/css"))

    @app.before_request
    def note_arrival() -> None:
        g.arrived = office.now()
        # Other sites may link to a page, as a mail or the LMS does. They may change nothing.
        if request.method not in ("GET", "HEAD") and is_from_another_site(server.origin):
            raise Forbidden("Requests from other sites are refused.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        response.headers["Cache-Control"] = "no-store"
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        said = str(error.description)
        if isinstance(error, RequestEntityTooLarge):
            limit = f"{UPLOAD_MB} MB, in up to {MOST_FILES} files"
            said = f"That is too large. A hand-in may have {limit}."
        response = _refusal(said, error.code or 500)
        if retry_after := dict(error.get_headers()).get("Retry-After"):
            response.headers["Retry-After"] = retry_after
        return response

    @app.errorhandler(GradeError)
    def explain(error: GradeError) -> Response:
        if isinstance(error, UsageError):
            return _refusal(str(error), 422)
        app.logger.error(str(error))
        return _refusal(_OUR_FAULT, 503)

    return app


def _refusal(said: str, code: int) -> Response:
    if request.path.startswith("/api/"):
        return Response(printable(said), code, mimetype="text/plain")
    page = "link.html" if code == 401 else "refusal.html"
    return Response(render_template(page, said=printable(said)), code)
