"""The review page and what it asks for, for `grade review` and `grade serve` alike.

Each request reads the class's folder anew, so none has stale data.
"""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from posixpath import basename
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, Response, jsonify, render_template, request
from msgspec.structs import replace
from werkzeug.exceptions import BadRequest, HTTPException, NotFound

from grader.classroom.marking.decisions import LostMarks
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.pages import script
from grader.classroom.review.desk import Desk
from grader.classroom.review.edits import MarkEdit, save_edits
from grader.classroom.review.guard import as_download
from grader.classroom.review.sheet import sheet_of
from grader.classroom.storage.folder import open_class
from grader.classroom.storage.reports import Reports, open_reports
from grader.errors import GradeError
from grader.report.code import code_html
from grader.report.exhibits import exhibits_html
from grader.report.html import failures_html, stylesheet
from grader.storage import digest
from grader.text import printable


def folder_id(folder: Path) -> str:
    """Return a hash of a class folder's path."""
    return digest(str(folder.resolve()))


def review_pages(find_desk: Callable[[], Desk]) -> Blueprint:
    """Make the routes. They guard nothing. `find_desk` is called during each request."""
    pages = Blueprint("review", __name__, static_folder="static", template_folder="templates")
    pages.add_app_template_filter(printable)

    @pages.get("/")
    def page() -> str:
        desk = find_desk()
        with open_reports(desk.folder) as reports:
            title = reports.info().title
        return render_template(
            "review.html",
            title=title,
            marker=desk.marker,
            shared_styles=stylesheet(),
            folder_id=folder_id(desk.folder),
        )

    @pages.get("/search.js")
    def search() -> Response:
        return Response(script("search.js")[0], mimetype="text/javascript")

    @pages.get("/work")
    def work() -> str:
        desk = find_desk()
        with open_reports(desk.folder) as reports:
            return _work_html(desk, reports, _row_asked_for(desk, reports), request.args["item"])

    @pages.get("/attachment")
    def attachment() -> Response:
        desk = find_desk()
        with open_reports(desk.folder) as reports:
            row, path = _row_asked_for(desk, reports), request.args["path"]
            content = reports.attachment(desk.attachments(row).get(path, ""))
        if content is None:
            raise NotFound("The student handed in no such file.")
        whose = request.args["student"] if desk.pseudonym else row.page
        name = printable(f"{whose} {basename(path)}").replace("\n", " ")
        return as_download(name, BytesIO(content))

    @pages.post("/lost-marks")
    def settle_lost_marks() -> Response:
        with open_class(find_desk().folder, restore=request.get_json() != {"restore": False}):
            return jsonify()

    @pages.post("/marks")
    def marks() -> Response:
        try:
            edits = msgspec.convert(request.get_json(), list[MarkEdit])
        except msgspec.ValidationError as error:
            raise BadRequest(str(error)) from error
        desk = find_desk()
        with open_class(desk.folder) as graded:
            refusals = msgspec.to_builtins(save_edits(graded, edits, desk))
            sheet = msgspec.to_builtins(sheet_of(graded, desk))
        return jsonify(sheet=sheet, refusals=refusals, trouble=desk.trouble)

    @pages.errorhandler(GradeError)
    def explain(error: GradeError) -> Response:
        if find_desk().pseudonym:  # the message may name students
            said = "The class's files need mending. The instructor's page says how."
            return Response(said, 409, mimetype="text/plain")
        if isinstance(error, LostMarks):  # the page has buttons in place of the commands
            return Response(printable(error.losses), 409, {"X-Lost-Marks": "yes"}, "text/plain")
        return Response(printable(str(error)), 409, mimetype="text/plain")

    pages.register_error_handler(HTTPException, plain_refusal)
    return pages


def plain_refusal(error: HTTPException) -> Response:
    """Return a refusal as the plain text that the page shows."""
    return Response(error.description, error.code, mimetype="text/plain")


def _row_asked_for(desk: Desk, reports: Reports) -> GradebookRow:
    """Return the student's row, if it still has the work that the page knows of."""
    row = desk.by_shown_key(reports.rows()).get(request.args["student"])
    if row is None or row.marked_work != request.args["work"]:
        raise NotFound("Other work has been graded since. Reload the page to see it.")
    return row


def _work_html(desk: Desk, reports: Reports, row: GradebookRow, item: str) -> str:
    result = reports.result(row.submission)
    listings = result.listings if result else reports.listings(row.work)
    if desk.pseudonym and not result:  # these have the names that the student gave them
        listings = [replace(each, name=f"file {at}") for at, each in enumerate(listings, 1)]
    whose = {"student": request.args["student"], "work": row.marked_work}
    paths = desk.attachments(row)
    links = {path: f"attachment?{urlencode(whose | {'path': path})}" for path in paths}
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
