"""Telling whose each file is, from the names that an LMS or an instructor gave them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

from grader.classroom.student import Student
from grader.intake.files import File, Unusable

__all__ = ["Student", "find_students"]

_MOODLE = re.compile(r"(?P<who>(?P<name>.+?)(_(?P<id>\d+))?)_assignsubmission_[a-z]+_?(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
_CANVAS = re.compile(
    r"(((?P<anon_late>LATE_)?(?P<anon>anon_[a-zA-Z0-9]+))"
    r"|(?P<name>[^_]+(_[^_]+)*?)(?P<late>_LATE|_late)?_(?P<id>\d+))"
    r"_(\d+_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
_NOBODYS = {"index.html", "submission_metadata.yml", "provided.py", ""}


def find_students(files: list[File], exercise_name: str) -> list[Student]:
    """Everyone who has something in the download, with the files of one attempt each."""
    files = [file for file in _unwrapped(files, exercise_name) if file.path not in _NOBODYS]
    pattern, read = _layout(files)
    named, others = [], []
    for file in files:
        if pattern and pattern.fullmatch(file.parts[0]):
            named.append(file)
        else:
            others.append(file)
    students: dict[str, Student] = {}
    for found in (*read(named), *_plain(others)):
        student = students.setdefault(found.key, found)
        if student is not found:
            student.files += found.files
            student.late = student.late or found.late
    for key, student in students.items():
        # The stem is the student, so only a person can say whether this is a second attempt.
        first = re.sub(r" ?\(\d+\)$|-\d$", "", key)
        if first != key and first in students:
            student.notes.append(f"This may be another attempt by {first}.")
    return list(students.values())


def _unwrapped(files: list[File], exercise_name: str) -> list[File]:
    """Look through folders that wrap the whole class, but not into a lone student's folder."""
    inner = files
    while len({file.parts[0] for file in inner}) == 1 and not _layout(inner)[0]:
        if any(len(file.parts) == 1 for file in inner):
            return files
        inner = [file.at(*file.parts[1:]) for file in inner]
    own_files = f"{exercise_name}.py", f"{exercise_name}.ipynb"
    is_one_student = any(file.path in own_files for file in inner)
    return files if is_one_student else inner


def _layout(
    files: list[File],
) -> tuple[re.Pattern[str] | None, Callable[[list[File]], Iterator[Student]]]:
    """Half of the names must agree: one `ada_2026_01_final.py` doesn't make a Canvas download."""
    names = {file.parts[0] for file in files}
    for pattern, read in ((_MOODLE, _moodle), (_BLACKBOARD, _blackboard), (_CANVAS, _canvas)):
        agreeing = [name for name in names if pattern.fullmatch(name)]
        if 2 * len(agreeing) > len(names):
            return pattern, read
    return None, _plain


def _matches(pattern: re.Pattern[str], files: list[File]) -> Iterator[tuple[re.Match[str], File]]:
    for file in files:
        if match := pattern.fullmatch(file.parts[0]):
            yield match, file


def _plain(files: list[File]) -> Iterator[Student]:
    for file in files:
        top, *inside = file.parts
        if inside:
            yield Student(key=top, files=[file.at(*inside)])
        else:
            yield Student(key=os.path.splitext(top)[0], files=[file])


def _canvas(files: list[File]) -> Iterator[Student]:
    for match, file in _matches(_CANVAS, files):
        yield Student(
            key=match["anon"] or f"{match['name']}_{match['id']}",
            lms="canvas",
            lms_id=match["id"] or "",
            late=bool(match["late"] or match["anon_late"]),
            files=[file.at(match["file"] or match["page"], *file.parts[1:])],
        )


def _moodle(files: list[File]) -> Iterator[Student]:
    for match, file in _matches(_MOODLE, files):
        inside = file.parts[1:]
        parts = (match["file"], *inside) if match["file"] else (inside or file.parts)
        yield Student(
            key=match["who"],
            name=match["name"],
            lms="moodle",
            lms_id=match["id"] or "",
            files=[file.at(*parts)],
        )


def _blackboard(files: list[File]) -> Iterator[Student]:
    """Every attempt is in the download. The latest counts, and is never mixed with another."""
    attempts: dict[str, dict[str, list[tuple[str, File]]]] = defaultdict(lambda: defaultdict(list))
    for match, file in _matches(_BLACKBOARD, files):
        attempts[match["who"]][match["time"]].append((match["file"] or "", file))
    # Titles and usernames can both hold underscores, so the title is what all names share.
    shared = os.path.commonprefix(list(attempts))
    title = shared[: shared.rfind("_") + 1]
    for who, by_time in attempts.items():
        time = max(by_time)
        student = _blackboard_attempt(who, title, time, by_time[time])
        if len(by_time) > 1:
            student.notes.append(f"This is the latest of {len(by_time)} attempts.")
        yield student


def _blackboard_attempt(who: str, title: str, time: str, files: list[tuple[str, File]]) -> Student:
    """Each file comes with the name that it was given. The one without a name is the receipt."""
    receipt = "".join(_text(file) for given, file in files if not given)
    name, username = "", who.removeprefix(title)
    signed = re.match(r"Name: (.*) \((.+)\)", receipt)
    if signed and who.endswith(f"_{signed[2]}"):
        name, username = signed.groups()
    renamed = re.findall(r"Original filename: ([^/\\\r\n]+)\s+Filename: ([^\r\n]+)", receipt)
    originals = {stored: original for original, stored in renamed}
    handed_in = []
    for given, file in files:
        if given:
            stored, *inside = file.parts
            handed_in.append(file.at(originals.get(stored, given), *inside))
    day, clock = time[:10], time[11:].replace("-", ":")
    return Student(
        key=username,
        name=name,
        lms="blackboard",
        lms_id=username,
        submitted=f"{day} {clock}",
        files=handed_in,
    )


def _text(receipt: File) -> str:
    with suppress(Unusable):
        if receipt.size < 10**6:
            return receipt.read().decode("utf-8-sig", errors="replace")
    return ""
