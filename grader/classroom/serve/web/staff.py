"""The staff's pages: how the term stands, the report, the review page, and students' requests."""

from functools import partial

from flask import Blueprint, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response
from werkzeug.exceptions import Forbidden, ServiceUnavailable

from grader.classroom.identity import folded
from grader.classroom.review.app import MAX_REQUEST_MB
from grader.classroom.review.desk import Desk
from grader.classroom.review.pages import review_pages
from grader.classroom.serve.course import ServedExercise
from grader.classroom.serve.queue import Lane
from grader.classroom.serve.storage.marking import split_class
from grader.classroom.serve.web.final_grades import final_grades
from grader.classroom.serve.web.sign_in import admit, in_browser, served_named, user, web
from grader.classroom.storage.reports import REPORTS_FILE
from grader.errors import UsageError
from grader.storage import digest

_REPORT = "report.html"
# The report has a policy of its own in it. This keeps it from the cookie's powers as well.
_REPORT_POLICY = "sandbox allow-scripts allow-modals; frame-ancestors 'none'"


def pages() -> Blueprint:
    """Make the routes."""
    staff = Blueprint("staff", __name__, url_prefix="/staff")
    staff.before_request(_admit_staff)
    staff.url_value_preprocessor(_note_exercise)
    staff.get("/")(overview)
    staff.get("/<name>/report")(report)
    staff.get("/<name>/requests")(requests)
    staff.post("/<name>/requests")(answer)
    staff.register_blueprint(review_pages(_desk), url_prefix="/<name>/review")
    return staff


def overview() -> str:
    """Draw each exercise's counts and links, and for an instructor all that needs mending."""
    office = web().office
    students = {each.account.id for each in office.course.people.now().students}
    lengths = office.queue.lengths()
    rows = [
        {
            "served": served,
            "have_work": len(office.hand_ins.accounts_with_work(name) & students),
            "requests": sum(not each.answer for each in office.requests.of(name)),
            "unmarked": _unmarked(served),
            "has_report": _may_see_names(served),
        }
        for name, served in office.course.offered().items()
    ]
    return render_template(
        "staff.html",
        rows=rows,
        students=len(students),
        waiting=lengths[Lane.QUICK] + lengths[Lane.SLOW],
        regrading=lengths[Lane.REGRADE],
        problems=list(office.problems()) if user().role == "instructor" else [],
    )


def report() -> Response:
    """Send the class's report.html."""
    if not _may_see_names(served := _written(_REPORT)):
        raise Forbidden("Names are hidden while this is marked, and the report has them.")
    response = send_file((served.folder / _REPORT).resolve(), conditional=False, etag=False)
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


def requests(said: str = "") -> str:
    """Draw the queue of requests: the open ones first, and among those the oldest."""
    office, desk, served = web().office, _desk(), served_named(g.name)
    users = office.course.people.now().users
    rows = []
    for asked in sorted(office.requests.of(g.name), key=lambda each: bool(each.answer)):
        if student := users.get(asked.account):
            key = desk.shown_key(student.account.key)
            when = office.course.terms(served, student).in_words(asked.asked)
            who = key if desk.pseudonym else student.name
            rows.append({"asked": asked, "key": key, "who": who, "when": when})
    return render_template("requests.html", served=served, rows=rows, said=said)


def answer() -> Response | tuple[str, int]:
    """Close a request with an answer, which its student can read."""
    text = request.form["answer"].strip().replace("\r\n", "\n")
    try:
        if not text:
            raise UsageError("Write an answer for the student.")
        id = request.form.get("id", 0, type=int)
        web().office.requests.answer(served_named(g.name).name, id, text, user().name)
    except UsageError as error:
        return requests(str(error)), 422
    return redirect(url_for(".requests", name=g.name), 303)


def _note_exercise(endpoint: str | None, values: dict[str, str] | None) -> None:
    g.name = values.pop("name", "") if values else ""


def _admit_staff() -> None:
    admit(in_browser(), "marker", "instructor")
    request.max_content_length = MAX_REQUEST_MB * 10**6


def _unmarked(served: ServedExercise) -> int:
    grades = final_grades(served.folder)
    return sum(row.final.state == "unmarked" for row in grades.rows.values()) if grades else 0


def _may_see_names(served: ServedExercise) -> bool:
    return user().role == "instructor" or not served.offer.anonymous


def _written(file: str) -> ServedExercise:
    served = served_named(g.name)
    if not (served.folder / file).is_file():
        raise ServiceUnavailable("This exercise's folder is not written yet. Try again shortly.")
    return served


def _desk() -> Desk:
    office, served = web().office, _written(REPORTS_FILE)
    database, trouble = office.course.database, office.keeper.trouble(served.name)
    pseudonym = (
        partial(_pseudonym, database.secret, served.name) if served.offer.anonymous else None
    )
    staff = {folded(each.name) for each in office.course.people.last.staff}
    markers = [name for name in map(folded, served.offer.markers) if name in staff]

    def share(students: list[str]) -> set[str]:
        shares = split_class(database, served.name, students, markers)
        return {student for student, marker in shares.items() if marker == folded(user().name)}

    if trouble and pseudonym:
        trouble = "The marks are saved, but the other files are behind. The instructor can see why."
    return Desk(served.folder, trouble, user().name, pseudonym, share)


def _pseudonym(secret: str, exercise: str, key: str) -> str:
    return f"Student {digest(secret, exercise, key)[:10]}"
