"""`grade serve` from start to finish."""

import logging
import secrets
import signal
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from waitress.server import create_server

from grader.classroom.serve.course import COURSE_FOLDERS, ServedCourse
from grader.classroom.serve.editions import WorkerOptions
from grader.classroom.serve.keeper import Keeper
from grader.classroom.serve.offers import read_offers
from grader.classroom.serve.office import Office
from grader.classroom.serve.people import LINKS_FILE, STAFF_LINKS_FILE, read_people, write_links
from grader.classroom.serve.queue import GradingQueue
from grader.classroom.serve.storage.accounts import renew_token
from grader.classroom.serve.storage.database import DATABASE_FILE, Database, open_database
from grader.classroom.serve.web.app import make_app
from grader.classroom.serve.web.sign_in import LoginProxy
from grader.classroom.storage.folder import make_folder
from grader.classroom.storage.served import only_server
from grader.errors import ExerciseError, GradeError, UsageError
from grader.report.receipt import UPLOAD_MB, is_loopback
from grader.text import count
from grader.workers import usable_cores

PROXY_SECRET_FILE = "proxy-secret"

_LOOK_SECONDS, _KEEP_SECONDS, _PROBLEMS_SECONDS = 0.5, 0.25, 3
_USUAL_PORTS = {"http": 80, "https": 443}

Say = Callable[[str], None]


@dataclass(frozen=True)
class ServeOptions:
    """The options of `grade serve`."""

    root: Path
    roster: Path
    out: Path
    staff: Path | None = None
    host: str = "127.0.0.1"
    port: int = 0
    url: str | None = None
    login_header: str | None = None
    jobs: int | None = None
    workers: WorkerOptions = field(default_factory=WorkerOptions)
    model_is_set: bool = False


def serve(options: ServeOptions, say: Say) -> None:
    """Take and grade hand-ins until Ctrl-C or SIGTERM."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listening(options) as listener:
        address = _address(options, listener)
        with open_office(options, address, say) as office:
            server = create_server(
                make_app(office, address, _proxy(options)),
                sockets=[listener],
                threads=16,
                connection_limit=900,
                channel_timeout=30,
                asyncore_use_poll=True,
                max_request_body_size=2 * UPLOAD_MB * 10**6,  # up to there, the app says why not
                url_prefix=urlsplit(address).path,
                ident="grade",
            )
            _announce(office, options, address, say)
            server.run()  # it returns at Ctrl-C
            say("Stopping. Hand-ins that are still waiting are graded after the next start.")


@contextmanager
def open_office(options: ServeOptions, address: str, say: Say) -> Iterator[Office]:
    """Read the course and start grading. Raise a UsageError if students' code can't be confined."""
    read_offers(options.root)  # a slip is said before anything is written
    out = options.out
    if any(out.resolve().is_relative_to(options.root / name) for name in COURSE_FOLDERS):
        raise UsageError(f"{out} lies among the course's own files. Use another --out.")
    make_folder(out, mode=0o700)
    with ExitStack() as stack:
        stack.enter_context(only_server(out))
        database = stack.enter_context(open_database(out))
        changes = list(_remember(database, address, options.staff))
        course = ServedCourse(options.root, database, options.roster, options.staff, stack)
        queue = GradingQueue(course, options.workers)
        stack.callback(queue.stop)
        # The first exercise whose workers start shows that they are confined.
        for name in course.served:
            edition = queue.editions.now(name)
            if edition.error and not isinstance(edition.error, ExerciseError):
                raise edition.error
            if edition.setup:
                break
        queue.start(options.jobs or edition.cores or len(usable_cores()))
        keeper = stack.enter_context(closing(Keeper(course, queue, options.model_is_set, say)))
        office = Office(course, queue, keeper, changes)
        stack.callback(keeper.catch_up, at_once=True)
        stack.enter_context(_every(_KEEP_SECONDS, keeper.catch_up))
        stack.enter_context(_every(_LOOK_SECONDS, lambda: _look_at_exercises(office)))
        stack.enter_context(_every(_PROBLEMS_SECONDS, _problem_teller(office, say)))
        yield office


def revoke(options: ServeOptions, who: tuple[str, ...], say: Say) -> None:
    """Give these people new links. A server that is running refuses the old ones at once."""
    if not (options.out / DATABASE_FILE).is_file():
        raise UsageError(f"{options.out} has no {DATABASE_FILE}. Give the --out of `grade serve`.")
    with open_database(options.out) as database:
        staff = options.staff or database.setting("staff")
        people = read_people(database, options.roster, Path(staff) if staff else None)
        for user in [people.meant_by(typed) for typed in who]:
            renew_token(database, user.account.id)
            file = options.out / (LINKS_FILE if user.person else STAFF_LINKS_FILE)
            say(f"The old link of {user.name} no longer works. The new one is in {file}.")
        write_links(database, people)


def _remember(database: Database, address: str, staff: Path | None) -> Iterator[str]:
    """Store what links are made of, and yield a note on each option that may be forgotten."""
    if (before := database.setting("address")) not in ("", address):
        yield f"The links now start with {address}. Those that you sent start with {before}."
    if database.setting("staff") and not staff:
        yield "There is no --staff this time, so the markers' links don't work."
    database.keep_setting("address", address)
    database.keep_setting("staff", str(staff.resolve()) if staff else "")


def _listening(options: ServeOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        return socket.create_server((options.host, options.port), family=family, backlog=1024)
    except OSError as error:
        place = f"{options.host}, port {options.port}"
        raise UsageError(
            f"Can't listen on {place}: {error.strerror}. Try another --port."
        ) from error


def _address(options: ServeOptions, listener: socket.socket) -> str:
    """Return where students find the server, with no slash at the end."""
    if options.url:
        parts = urlsplit(options.url)
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or parts.query
            or parts.fragment
        ):
            raise UsageError("Write --url as https://grade.example.edu, with a path if it has one.")
        port = f":{parts.port}" if parts.port not in (None, _USUAL_PORTS[parts.scheme]) else ""
        return f"{parts.scheme}://{_in_url(parts.hostname)}{port}{parts.path.rstrip('/')}"
    host = socket.gethostname() if options.host in ("0.0.0.0", "::") else options.host
    return f"http://{_in_url(host)}:{listener.getsockname()[1]}"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _proxy(options: ServeOptions) -> LoginProxy | None:
    if not options.login_header:
        return None
    path = options.out / PROXY_SECRET_FILE
    if not (path.exists() and path.read_text("utf-8").strip()):
        path.touch(mode=0o600)
        path.write_text(f"{secrets.token_hex(20)}\n", "utf-8")
    return LoginProxy(options.login_header, path.read_text("utf-8").strip())


def _announce(office: Office, options: ServeOptions, address: str, say: Say) -> None:
    course = office.course
    students = count(len(course.people.last.students), "student")
    say(f"Serving {', '.join(course.offered())} to {students} at {address}")
    say(f"Send each student their own link from {options.out / LINKS_FILE}.")
    say(f"Yours is in {options.out / STAFF_LINKS_FILE}. Press Ctrl-C to stop.")
    for change in office.changes:
        say(change)
    if address.startswith("http:") and not is_loopback(urlsplit(address).hostname):
        say("Without HTTPS, links can be read on their way, and `grade submit` won't send them.")


def _look_at_exercises(office: Office) -> None:
    course, editions = office.course, office.queue.editions
    course.people.now()
    course.offers.now()
    for name in course.served:
        editions.now(name)
        editions.rest()  # each time, or a start would have every exercise's worker at once
    course.database.fold_log()


def _problem_teller(office: Office, say: Say) -> Callable[[], None]:
    told: set[str] = set()

    def tell() -> None:
        problems = list(office.problems())
        for problem in (each for each in problems if each not in told):
            say(f"Problem: {problem}")
        if told and not problems:
            say("Every problem is mended.")
        told.clear()
        told.update(problems)

    return tell


@contextmanager
def _every(seconds: float, work: Callable[[], None]) -> Iterator[None]:
    """Do some work again and again in a thread, until the block ends. No fault ends it."""
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            try:
                work()
            except Exception as error:
                with suppress(OSError):
                    if not isinstance(error, GradeError):
                        traceback.print_exc()
                stopped.wait(5)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
