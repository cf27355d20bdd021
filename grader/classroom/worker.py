"""A worker process: it reads a job and then tasks, and leaves as soon as its input ends."""

import json
import os
import pickle
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import msgspec

from grader.checks.model import Outcome
from grader.classroom.messages import Graded, Job, Setup, Task
from grader.course import load_exercise
from grader.doctor import exposed_secrets
from grader.engine.grader import INSPECTION, Grader
from grader.errors import ExerciseError, GradeError, GraderError, UsageError
from grader.report.html import result_html
from grader.report.json import to_json
from grader.report.model import Report, total
from grader.report.redaction import redact
from grader.text import count


def serve() -> None:
    # Copies, so that an author's print() or input() can't get into the conversation.
    source, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    requests: SimpleQueue[Any] = SimpleQueue()
    copies: list[Path] = []

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(source))
        requests.put(None)
        time.sleep(0.5)  # enough to leave in good order, unless a check is running
        for folder in copies:
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError), answers:
        for answer in _answers(iter(requests.get, None), copies):
            answers.write(pickle.dumps(answer))
            answers.flush()


def _answers(requests: Iterator[Any], copies: list[Path]) -> Iterator[Setup | Graded | GradeError]:
    with ExitStack() as stack:
        try:
            if (job := next(requests, None)) is None:
                return
            folder, secrets = job.exercise, job.secrets
            if job.course:
                copies.append(root := Path(stack.enter_context(tempfile.TemporaryDirectory())))
                folder, secrets = _unpack(job, root), [*secrets, root]
            grader = Grader(load_exercise(folder), secrets=secrets, judge=job.judge)
            setup = _prepare(stack.enter_context(grader), job)
        except GradeError as error:
            yield error
            return
        yield setup
        for task in requests:
            if task.setup != setup:
                yield GraderError(
                    "The workers would not all grade alike. Give them the same Python, packages "
                    "and confinement, and leave the exercise alone while it is graded."
                )
                return
            try:
                yield _grade(grader, task)
            except ExerciseError as error:
                yield Graded(error.status, str(error))
            except Exception as error:  # the next task gets a new worker, whatever broke here
                yield Graded("grader_error", f"{type(error).__name__}: {error}")
                return


def _unpack(job: Job, root: Path) -> Path:
    for name, content in job.course.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root / job.exercise.parent.name / job.exercise.name


def _prepare(grader: Grader, job: Job) -> Setup:
    if not job.allow_unconfined and (exposed := exposed_secrets(grader)):
        raise UsageError(
            f"On {socket.gethostname()}, students' code could read {exposed[0]}. `grade doctor` "
            "says how to mend that. To grade code that you trust, pass --allow-unconfined."
        )
    return Setup(
        grader.context,
        [check.key for check in grader.checks],
        [(check.name, check.kind, check.hidden) for check in grader.checks],
        total(total([check.options.points]) for check in grader.checks),
    )


def _grade(grader: Grader, task: Task) -> Graded:
    known = msgspec.convert(json.loads(task.known or "{}"), dict[str, Outcome])
    before = set(known)
    report = grader.grade(task.submission, known)
    added, shown = known.keys() - before, redact(report)
    examples = [
        check.detail.example
        for check in report.checks
        if check.kind == "property" and check.detail and check.detail.example
    ]
    return Graded(
        report.status,
        _note(report),
        report.score,
        report.max_score,
        verdicts=tuple(check.verdict for check in report.checks),
        behaviour=report.behaviour,
        mistake=report.mistake,
        diagnosis=report.diagnosis,
        example=min(examples, key=lambda each: len(each.args + each.kwargs), default=None),
        json=to_json(shown),
        feedback=result_html(shown),
        detail=result_html(report, list_passed=False),
        known=json.dumps(msgspec.to_builtins(known)).encode() if added else b"",
        checks_run=len(added - {INSPECTION}),
    )


def _note(report: Report) -> str:
    """What the instructor should see beside the score: why it is zero, or that it isn't final."""
    pending = sum(check.verdict == "pending" for check in report.checks)
    notes = [note.partition("\n")[0] for note in report.notes[:1] if not report.score]
    return " ".join(notes + [f"{count(pending, 'item')} left to a person."] * bool(pending))
