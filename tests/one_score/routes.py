"""The ways to have the answer graded. Each takes a course, and gives a report to compare."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import msgspec
from shop import ANSWER, CLASSMATE
from support.commands import GRADE, run_process
from support.serving import links_in

import grader
from grader.student.watched import WatchedExercise


def named_file(course, cwd=None):
    file = course.write("handed_in/answer.py", ANSWER)
    return comparable(command(course.exercise, file, "--json", cwd=cwd or course.root))


def in_place(course):
    course.visible("total.py", ANSWER)
    return comparable(command("total", "--json", cwd=course.root))


def first_in_class(course):
    course.write("class/cyd.py", CLASSMATE)
    return in_class(course)


def last_in_class(course):
    course.write("class/ada.py", CLASSMATE)
    return in_class(course)


def in_class(course):
    """One worker grades everyone, in the order of their names. A second call is a regrade."""
    course.write("class/bob/total.py", ANSWER)
    command("class", course.exercise, "class", "--out", "out", "--jobs", 1, cwd=course.root)
    return comparable((course.root / "out/results/bob.json").read_bytes())


def submitted(course):
    with serving(course) as route:
        return route(course)


@contextmanager
def serving(course):
    """`grade serve`. It gives a route that hands in, and compares the class folder's report too."""

    def submit(_):
        link = links_in(out)["bob"]
        report = comparable(command("submit", "total", "--to", link, "--json", cwd=course.root))
        command("review", out / "total", "--write", cwd=course.root)
        assert comparable((out / "total/results/bob.json").read_bytes()) == report
        return report

    course.visible("total.py", ANSWER)
    course.write("serve.yaml", "total:\n")
    course.write("roster.csv", "student\nbob\n")
    out = course.root / "served"
    words = "serve", "--roster", "roster.csv", "--out", out, "--port", "0"
    with subprocess.Popen([*GRADE, *words], cwd=course.root, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline().startswith(b"Serving")
            yield submit
        finally:
            server.terminate()
            server.communicate()


def watch(course):
    with watching(course) as route:
        return route(course)


@contextmanager
def watching(course):
    """`grade watch` without its screen. It gives a route that reads the current report."""

    def open_watch(_):
        watched.refresh()
        watched.shrink()
        assert watched.report
        return comparable(msgspec.json.encode(watched.report))

    course.visible("total.py", ANSWER)
    with closing(WatchedExercise(course.exercise)) as watched:
        yield open_watch


def listing(course):
    """`grade list` shows no report, only a summary such as "2/3 checks"."""
    course.visible("total.py", ANSWER)
    [exercise] = json.loads(command("list", "--json", cwd=course.root))["exercises"]
    return exercise["summary"]


def api_on_two_threads(course):
    files = [course.write(f"handed_in/{name}.py", ANSWER) for name in ("one", "other")]
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(grader.grade, [course.exercise] * 2, files)
        one, other = (comparable(msgspec.json.encode(report)) for report in reports)
    assert one == other
    return one


def as_shown_by(route, report):
    """What a route should give for a submission with this report."""
    if route is not listing:
        return report
    verdicts = [check["verdict"] for check in report["checks"]]
    return f"{verdicts.count('passed')}/{len(verdicts)} checks"


def comparable(document):
    """A report's JSON, without the one field that may differ between routes."""
    report = json.loads(document)
    del report["file"]
    return report


def command(*args, cwd):
    """Run `grade`, which must get as far as a score, and give what it printed."""
    return run_process(*args, cwd=cwd).output()
