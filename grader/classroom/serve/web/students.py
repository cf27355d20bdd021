"""A student's pages: the exercises, one exercise, one hand-in, and the marks."""

from flask import Blueprint, redirect, render_template, request, url_for
from markupsafe import Markup
from msgspec.structs import replace
from werkzeug import Response
from werkzeug.exceptions import Forbidden, NotFound, ServiceUnavailable

from grader.classroom.marking.final import GradebookRow
from grader.classroom.marking.names import TOTAL
from grader.classroom.outputs.pages.feedback import feedback_html
from grader.classroom.records import ExerciseInfo
from grader.classroom.serve.people import link_with
from grader.classroom.serve.storage.accounts import token_of
from grader.classroom.serve.web.downloads import send_back
from grader.classroom.serve.web.final_grades import final_grades
from grader.classroom.serve.web.own_work import OwnWork
from grader.classroom.serve.web.sign_in import admit, in_browser, served_named, user, web
from grader.classroom.storage.reports import open_reports
from grader.errors import UsageError
from grader.report.html import result_html
from grader.report.receipt import UPLOAD_MB
from grader.storage import digest

REASON_CHARACTERS = 2000

_NO_MARKS_NOW = "Your marks can't be shown just now. Try again later."

pages = Blueprint("students", __name__, url_prefix="/exercises")
pages.before_request(lambda: admit(in_browser(), "student"))


@pages.get("/")
def exercises() -> str:
    """List the exercises, each with its due time and the tries that are left."""
    offered = web().office.course.offered().values()
    return render_template("exercises.html", exercises=map(OwnWork, offered))


@pages.get("/<name>/")
def exercise(name: str) -> str:
    """Draw the form for a hand-in, and the list of earlier ones."""
    return _exercise_page(_opened(name))


@pages.post("/<name>/")
def hand_in(name: str) -> Response | tuple[str, int]:
    """Take a hand-in, and go to its receipt."""
    own = _opened(name)
    try:
        number, is_new = own.hand_in(
            lambda: [(it.filename or "", it.read()) for it in request.files.getlist("files")]
        )
    except UsageError as error:
        return _exercise_page(own, str(error)), 422
    again = None if is_new else "yes"
    return redirect(url_for(".receipt", name=name, number=number, again=again), 303)


@pages.get("/<name>/<int:number>")
def receipt(name: str, number: int) -> str:
    """Draw a hand-in's receipt, with its place in the queue or its feedback."""
    own = _opened(name)
    told = own.receipt(own.numbered(number))
    # A remark says what became of the hidden checks: they were run.
    result = result_html(replace(told.report, hidden_remaining=0)) if told.report else ""
    files = list(own.numbered(number).files)
    return render_template(
        "receipt.html", own=own, receipt=told, files=files, result=Markup(result)
    )


@pages.get("/<name>/<int:number>/files")
def files(name: str, number: int) -> Response:
    """Send a hand-in back as it came."""
    sent = web().office.hand_ins.files(_opened(name).numbered(number))
    return send_back(sent, f"{name}-{number}.zip")


@pages.get("/<name>/marks")
def marks(name: str) -> str:
    """Draw the student's page from the class folder, with their requests to look again."""
    return _marks_page(*_published(name))


@pages.post("/<name>/marks")
def ask(name: str) -> Response | tuple[str, int]:
    """Take a request to look at an item again."""
    own, info, row = _published(name)
    item = _items(info).get(request.form["item"])
    reason = request.form["reason"].strip().replace("\r\n", "\n")
    try:
        if item is None:
            raise UsageError("The exercise has changed. Choose the item again.")
        if not 0 < len(reason) <= REASON_CHARACTERS:
            raise UsageError(f"Say why, in up to {REASON_CHARACTERS:,} characters.")
        web().upload_limit.count(user().account.id)
        web().office.requests.ask(name, user().account.id, *item, reason, own.now)
    except UsageError as error:
        return _marks_page(own, info, row, str(error)), 422
    return redirect(url_for(".marks", name=name, _anchor="requests"), 303)


def _opened(name: str) -> OwnWork:
    own = OwnWork(served_named(name))
    if own.terms.is_yet_to_open(own.now):
        raise Forbidden(own.refusal)
    return own


def _published(name: str) -> tuple[OwnWork, ExerciseInfo, GradebookRow]:
    own = _opened(name)
    if not own.shows_marks:
        raise NotFound("Your marks for this exercise are not published yet.")
    grades, row = final_grades(own.served.folder), own.marked
    if not (grades and row):
        raise ServiceUnavailable(_NO_MARKS_NOW)
    return own, grades.info, row


def _exercise_page(own: OwnWork, said: str = "") -> str:
    database = web().office.course.database
    link = link_with(database, token_of(database, user().account.id))
    return render_template("exercise.html", own=own, said=said, link=link, upload_mb=UPLOAD_MB)


def _marks_page(own: OwnWork, info: ExerciseInfo, row: GradebookRow, said: str = "") -> str:
    with open_reports(own.served.folder) as reports:
        result = reports.result(row.submission)
    if row.report and not result:  # the folder has just been written anew
        raise ServiceUnavailable(_NO_MARKS_NOW)
    times = [own.terms.with_time(each.arrived).submitted for each in own.hand_ins]
    numbers = [number for number, time in enumerate(times, 1) if time == row.student.submitted]
    return render_template(
        "marks.html",
        own=own,
        said=said,
        number=numbers[0] if len(numbers) == 1 else None,
        feedback=feedback_html(info, row, result),
        items=_items(info),
        most=REASON_CHARACTERS,
    )


def _items(info: ExerciseInfo) -> dict[str, tuple[str, str]]:
    """Return each item's id and name, by a word for it. A hidden check's id is not for students."""
    items = [(TOTAL, "The whole work"), *((check.id, check.name) for check in info.checks)]
    secret = web().office.course.database.secret
    return {digest(secret, id)[:12]: (id, name) for id, name in items}
