"""What the page asks of the engine. This module runs in the browser: runtime/worker.js calls it."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.checks.self_marks import SelfMarks, record_marks
from grader.course import load_exercise
from grader.engine.cache import MemoryCache, Records, seal
from grader.engine.explain import ExplainOptions
from grader.engine.explain.hints import failing_functions, hint_order
from grader.engine.explain.self_marking import ItemToMark, items_to_mark
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import GradeError, GraderError, NotRun, UsageError
from grader.exercise.parameters import definitions_in
from grader.report.html import result_html
from grader.sandbox.launchers.browser.launchers import open_sandbox
from grader.sandbox.launchers.browser.processes import SLOWDOWN
from grader.site.older_library import LIBRARY_FILE, newer_names
from grader.site.older_python import VERSION_FILE, first_problem
from grader.site.quiz_result import in_the_forms_words
from grader.storage import write_files
from grader.submission import Submission
from grader.submission.reading import read_submission

_COURSE = Path("/course")
_SPARE_SECONDS = 2
_OVER_32_BITS = re.compile(r"too large to convert to C (ssize_t|long)|an index-sized integer")


class Request(Struct):
    """One request from the page. Its `type` names a handler in `_HANDLERS`."""

    type: str
    exercise: str
    files: dict[str, str] = {}
    options: dict[str, Any] = {}
    marks: SelfMarks = {}  # they count only on a self-study site
    reuse: bool = False  # the outcomes of the last grading, where they still hold


class Page:
    """The page that sent the request.

    `missing_features` gives, as JSON, what the code has so far asked of the browser in vain.
    """

    post: Callable[[str], None]
    missing_features: Callable[[], str]

    def tell(self, type: str, **fields: object) -> None:
        """Send the page a message while its request is still being answered."""
        self.post(json.dumps({"type": type, **fields}))


class _PageCache(MemoryCache):
    """A cache that the page keeps a copy of, so that a restarted worker need not start afresh."""

    def keep(self, key: str, value: Any) -> None:
        super().keep(key, value)
        _page.tell("keep", key=key, sealed=seal(value).decode())

    def restore(self, kept: dict[str, str]) -> None:
        self._entries |= {key: sealed.encode() for key, sealed in kept.items()}


_page, _cache = Page(), _PageCache()
_last_records: dict[str, Records] = {}  # by exercise


def answer(message: str, post: Callable[[str], None], missing_features: Callable[[], str]) -> str:
    """Answer a request in JSON, with a `value` or with an `error` and its status and message."""
    _page.post, _page.missing_features = post, missing_features
    given = json.loads(message)
    _cache.restore(given["kept"])
    request = msgspec.convert(given["request"], Request)
    try:
        return json.dumps({"value": _HANDLERS[request.type](request)})
    except GradeError as raised:
        error = _not_run() or raised
    except ModuleNotFoundError as raised:  # such as those that read a notebook
        error = NotRun(f"This needs {raised.name}, which the site lacks. Grade it in a terminal.")
    except Exception as raised:
        error = GraderError(f"grade itself failed: {raised!r}")
    return json.dumps({"error": {"status": error.status, "message": str(error)}})


def _prepare(request: Request) -> None:
    grader = _grader(request.exercise)
    grader.warm_up()
    _ = grader.checks


def _grade(request: Request) -> dict[str, Any]:
    grader = _grader(request.exercise)
    _page.tell("checks", checks=[_listed(check) for check in grader.checks])
    scoring, explaining = ScoreOptions(on_result=_tell_result), ExplainOptions(**request.options)
    if request.marks:
        record_marks(grader.exercise, request.marks)
    earlier = _last_records.get(request.exercise, {}) if request.reuse else {}
    grading = grader.grade(_submission(grader, request), scoring, explaining, earlier)
    _last_records[request.exercise] = earlier | grading.new_records
    report = grading.report
    # A browser or a phone may be too slow for right code. standing.js gives no score either.
    is_scored = not any(check.verdict == "timeout" for check in report.checks)
    return {
        "report": msgspec.to_builtins(report),
        "html": result_html(in_the_forms_words(report), scored=is_scored),
        "toMark": [_to_mark(item) for item in items_to_mark(grader, report)],
    }


def _to_mark(item: ItemToMark) -> dict[str, Any]:
    return {
        "key": item.key,
        "name": item.check.name,
        "points": item.check.options.points,
        "criterion": item.check.options.criterion,
        "own": msgspec.to_builtins(item.own),
        "model": msgspec.to_builtins(item.model),
        "meets": item.meets,
    }


def _hints(request: Request) -> list[dict[str, Any]]:
    grader = _grader(request.exercise)
    hints, failing = grader.exercise.hints, []
    if any(hint.functions for hint in hints):
        with suppress(GradeError):  # work that can't be graded gets them in the author's order
            visible = [check for check in grader.checks if not check.hidden]
            options = ScoreOptions(checks=visible)
            results = grader.score(_submission(grader, request), options).results
            failing = failing_functions(grader.exercise, results)
    return [
        {"index": index, "text": hints[index].text.strip(), "functions": hints[index].functions}
        for index in hint_order(hints, failing)
    ]


def _cards(request: Request) -> Any:
    from grader.site.flashcards import CardRequest, deal

    return msgspec.to_builtins(deal(_COURSE, msgspec.convert(request.options, CardRequest)))


_HANDLERS: dict[str, Callable[[Request], Any]] = {
    "prepare": _prepare,
    "grade": _grade,
    "hints": _hints,
    "cards": _cards,
}


@cache
def _open(name: str) -> Grader:
    return Grader(load_exercise(_COURSE / "exercises" / name), open_sandbox(), cache=_cache)


def _grader(name: str) -> Grader:
    grader = _open(name)
    seconds = SLOWDOWN * grader.exercise.settings.limits.seconds + _SPARE_SECONDS
    _page.tell("patience", seconds=seconds)
    return grader


def _submission(grader: Grader, request: Request) -> Submission:
    for name in request.files:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UsageError(f"{name} is not the name of a file in the exercise.")
    with tempfile.TemporaryDirectory() as folder:
        files = {name: text.encode(errors="replace") for name, text in request.files.items()}
        write_files(files, Path(folder))
        submission = read_submission(grader.exercise, folder)
    return replace(submission, notes=(*submission.notes, *_too_new(grader, submission)))


def _too_new(grader: Grader, submission: Submission) -> Iterator[str]:
    """Yield a note for each file that runs here, but would not on the course's Python."""
    major, minor = json.loads((_COURSE / VERSION_FILE).read_bytes())
    library = json.loads((_COURSE / LIBRARY_FILE).read_bytes())
    provided = definitions_in(grader.exercise.provided).classes
    modules = {name: source for name, source in submission.files.items() if name.endswith(".py")}
    for name, source in {submission.filename: submission.source, **modules}.items():
        found = first_problem(source, (major, minor), provided)
        if found := found or min(newer_names(source, library), default=None):
            line, problem = found
            is_in_cell = submission.places and name == submission.filename
            place = submission.places[line - 1] if is_in_cell else f"line {line}"
            yield (
                f"Mend {place} of {name} before you hand it in. It runs here, but not in "
                f"Python {major}.{minor}, which this course uses: {problem}"
            )


def _listed(check: Check) -> dict[str, Any]:
    return {"id": check.id, "name": check.name, "kind": check.kind, "hidden": check.hidden}


def _tell_result(check: Check, outcome: Outcome) -> None:
    if outcome.failed and (error := _not_run(outcome.message)):
        raise error
    _page.tell("result", id=check.id, verdict=outcome.verdict)


def _not_run(failure: str = "") -> NotRun | None:
    """Return the error that withholds a score, if the code needed what a browser lacks."""
    missing = json.loads(_page.missing_features())
    if _OVER_32_BITS.search(failure):
        missing.append("lengths over 32 bits")
    if not missing:
        return None
    return NotRun(
        f"This was not graded, because Python in a browser has no {' and no '.join(missing)}. "
        "Unless that comes from a slip in your code, grade your file in a terminal."
    )
