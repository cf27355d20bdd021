"""Who is asking: the holder of a link, of the cookie made from one, or of the proxy's login."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from flask import Blueprint, current_app, g, redirect, render_template, request, url_for
from werkzeug import Response
from werkzeug.exceptions import Forbidden, NotFound, Unauthorized

from grader.classroom.serve.course import ServedExercise
from grader.classroom.serve.office import Office
from grader.classroom.serve.people import Role, User
from grader.classroom.serve.storage.accounts import account_with
from grader.classroom.serve.web.limits import RateLimit

SECRET_HEADER = "Grade-Proxy-Secret"

_COOKIE_SECONDS = 180 * 86400
_BAD_LINK = (
    "This link doesn't work. It may be cut short, or have been replaced. Ask your instructor."
)


class LoginProxy(NamedTuple):
    """A proxy that signs people in. Any program on this machine could send its header too."""

    login_header: str
    secret: str


@dataclass(frozen=True)
class WebServer:
    """What the routes of one app share."""

    office: Office
    address: str
    proxy: LoginProxy | None
    page_limit: RateLimit
    upload_limit: RateLimit

    @property
    def is_https(self) -> bool:
        return self.address.startswith("https:")

    @property
    def origin(self) -> str:
        return self.address.removesuffix(urlsplit(self.address).path)

    @property
    def cookie(self) -> str:
        """The cookie's name. With its prefix, no other site of the university can set it."""
        return f"{'__Host-' * self.is_https}grade-{self.office.course.database.id}"


def web() -> WebServer:
    """Return what the routes of the present app share."""
    server: WebServer = current_app.extensions["grade"]
    return server


def user() -> User:
    """Return whoever `admit` has let in."""
    admitted: User = g.user
    return admitted


def admit(asking: User | None, *roles: Role) -> None:
    """Let a request go on, if it is from someone with one of these roles."""
    if asking is None:
        raise Unauthorized("You are not signed in. Open the link that your instructor sent you.")
    g.user = asking
    if asking.role not in roles:
        raise Forbidden("This is for students." if "student" in roles else "This is not for you.")
    if asking.role == "student":
        web().page_limit.count(asking.account.id)


def in_browser() -> User | None:
    """Return who the proxy says is asking, or else whose cookie came."""
    proxy, headers = web().proxy, request.headers
    if proxy and (login := headers.get(proxy.login_header)):
        if not secrets.compare_digest(
            headers.get(SECRET_HEADER, "").encode(), proxy.secret.encode()
        ):
            raise Forbidden(f"The proxy's {SECRET_HEADER} header is missing or wrong.")
        if found := web().office.course.people.now().with_login(login):
            return found
        if not request.cookies.get(web().cookie):
            raise Unauthorized(f"This course has no one person with the login {login}.")
    return _holder_of(request.cookies.get(web().cookie, ""))


def in_terminal() -> User:
    """Return whose link a program has sent. A browser never sends that header by itself."""
    given = request.authorization
    if found := _holder_of(given.token or "" if given else ""):
        return found
    raise Unauthorized(_BAD_LINK)


def served_named(name: str) -> ServedExercise:
    """Return an exercise that serve.yaml lists, or raise NotFound."""
    if served := (offered := web().office.course.offered()).get(name):
        return served
    raise NotFound(f"There is no exercise `{name}` here. There is: {', '.join(offered)}.")


def _holder_of(token: str) -> User | None:
    course = web().office.course
    return course.people.now().users.get(account_with(course.database, token) or 0)


pages = Blueprint("sign_in", __name__)


@pages.get("/link")
def link_page() -> str:
    """Draw the page whose script posts the link's secret."""
    return render_template("link.html")


@pages.post("/link")
def follow_link() -> Response:
    """Turn a link into a cookie."""
    token = request.form["link"].rpartition("#")[2].strip()
    if _holder_of(token) is None:
        raise Unauthorized(_BAD_LINK)
    response = redirect(url_for("sign_in.home"), 303)
    secure = web().is_https
    response.set_cookie(
        web().cookie, token, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax"
    )
    return response


@pages.get("/")
def home() -> Response:
    """Send each role to its own first page."""
    admit(in_browser(), "student", "marker", "instructor")
    return redirect(url_for("students.exercises" if user().person else "staff.overview"))


@pages.post("/sign-out")
def sign_out() -> Response:
    """Take the cookie away, as on a shared computer."""
    response = redirect(url_for("sign_in.link_page"), 303)
    response.delete_cookie(web().cookie, secure=web().is_https)
    return response
