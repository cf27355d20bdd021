"""The interface for `grade submit`. A refusal is plain text, and all else is JSON."""

from flask import Blueprint, Response, request

from grader.classroom.serve.web.own_work import OwnWork
from grader.classroom.serve.web.sign_in import admit, in_terminal, served_named, user, web
from grader.report.json import to_json
from grader.report.receipt import Invitation

routes = Blueprint("api", __name__, url_prefix="/api")
routes.before_request(lambda: admit(in_terminal(), "student"))


@routes.get("/<name>")
def invitation(name: str) -> Response:
    """Say on what terms the student may hand in."""
    own = OwnWork(served_named(name))
    is_open = not own.terms.is_yet_to_open(own.now)
    return _json(
        Invitation(
            course=web().office.course.title,
            student=user().name,
            terms=own.sentences,
            files=own.served.files if is_open else [],
            refusal=own.refusal,
        )
    )


@routes.post("/<name>")
def hand_in(name: str) -> Response:
    """Take the request's body as one file. The status is 201 if the work is new, and else 200."""
    own = OwnWork(served_named(name))
    file = request.args.get("file", f"{name}.py")
    number, is_new = own.hand_in(lambda: [(file, request.get_data())])
    return _json(own.receipt(own.numbered(number)), 201 if is_new else 200)


@routes.get("/<name>/<int:number>")
def receipt(name: str, number: int) -> Response:
    """Say what has come of a hand-in."""
    own = OwnWork(served_named(name))
    return _json(own.receipt(own.numbered(number)))


def _json(document: object, status: int = 200) -> Response:
    return Response(to_json(document), status, mimetype="application/json")
