"""Finding one exercise's work among all that a student handed in."""

from collections.abc import Collection
from posixpath import basename, splitext

from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.exercise import Exercise
from grader.report.code import MAX_CHARACTERS, Listing, binary_listing
from grader.storage import digest
from grader.submission import Submission
from grader.submission.archives import open_zips
from grader.submission.files import File, Unusable, is_named_for, listed, original_name
from grader.submission.uploads import from_files
from grader.text import decode_utf8, is_binary

_LISTED = 20  # files of work that could not be graded


def read_work(
    exercise: Exercise, student: Student, others: Collection[str] = ()
) -> tuple[str, Submission]:
    """Return the path of the student's file to grade, and their submission.

    Raise a UsageError that says why, if there is none. `others` are the names of the other
    exercises that the same download is graded on.
    """
    if student.doubt:
        raise Unusable(student.doubt)
    # The other exercises of a whole copy must not count towards the limits on a student's files.
    files = _outside_other_exercises(exercise, student.files)
    opened = open_zips(files)
    own = _outside_other_exercises(exercise, opened)
    is_all_for_others = all(_is_for(others, exercise, file) for file in own if _is_code(file))
    if is_all_for_others and any(map(_is_code, (*student.files, *opened))):
        raise Unusable(f"{NOTHING_HANDED_IN} There is only work for other exercises.")
    if len(own) < len(opened):  # the copy came in a zip. Zips inside that one stay shut
        files = [file for file in own if not file.path.lower().endswith(".zip")]
    return from_files(exercise, files, rename=True)


def unread_notes(exercise: Exercise, student: Student, submission: Submission) -> list[str]:
    """Return a note if a declared file is missing and other files went unread.

    An essay.pdf in place of essay.md must not look to the marker like no essay at all.
    """
    missing = [name for name in exercise.files if submission.lacks(name)]
    if not missing:
        return []
    handed_out = {path.name for path in exercise.folder.iterdir()} - set(missing)
    known = handed_out | {basename(path) for path in submission.files} | {""}
    opened = open_zips(_outside_other_exercises(exercise, student.files))
    unread = [
        file
        for file in _outside_other_exercises(exercise, opened)
        if not _is_code(file) and original_name(file.parts[-1]) not in known
    ]
    if not unread:
        return []
    return [f"Missing: {', '.join(missing)}. Handed in, and not read: {listed(unread)}."]


def attachments(exercise: Exercise, student: Student) -> dict[str, bytes]:
    """Return the files that a marker must open to see, such as a PDF, by their paths."""
    try:
        opened = open_zips(_outside_other_exercises(exercise, student.files))
    except Unusable:
        return {}
    files = [file for file in _outside_other_exercises(exercise, opened) if not _is_code(file)]
    handed_out = {path.name for path in exercise.folder.rglob("*")} if files else set()
    found: dict[str, bytes] = {}
    for file in sorted(files, key=lambda file: (len(file.parts), file.path)):
        name = original_name(file.parts[-1])
        if not name or any(part.startswith(".") for part in file.parts):
            continue
        is_declared = any(exercise.declares(path) for path in _endings(file))
        if is_declared and not is_binary(_content(file)):
            continue  # it is shown with the code
        if len(found) < _LISTED and (is_declared or name not in handed_out):
            found[file.path] = _content(file)
    return found


def _endings(file: File) -> list[str]:
    """Return the file's path from each folder around it, without a copy's suffix."""
    return [original_name("/".join(file.parts[start:])) for start in range(len(file.parts))]


def _outside_other_exercises(exercise: Exercise, files: list[File]) -> list[File]:
    """Leave out the other exercises' folders, where a whole students' copy was handed in."""
    settings = [file.parts for file in files if file.parts[-3::2] == ("exercises", "exercise.yaml")]
    folders = {parts[:-1] for parts in settings if parts[-2] != exercise.name}
    depths = {len(folder) for folder in folders}
    return [file for file in files if not any(file.parts[:depth] in folders for depth in depths)]


def _is_code(file: File) -> bool:
    return file.path.lower().endswith((".py", ".ipynb"))


def _is_for(others: Collection[str], exercise: Exercise, file: File) -> bool:
    """Return whether the file, or a folder around it, is named after another exercise."""
    if is_named_for(exercise, file.parts[-1]) or exercise.name in file.parts:
        return False
    names = [*file.parts[:-1], splitext(original_name(file.parts[-1]))[0]]
    return any(name.casefold() == other.casefold() for name in names for other in others)


def ungraded_work(student: Student) -> tuple[str, list[Listing]]:
    """Return a key for files that make no submission, and the first few for a person to read."""
    try:
        files = [file for file in open_zips(student.files) if file.parts[-1]]
    except Unusable:
        return digest(sorted(file.size for file in student.files)), []
    files.sort(key=lambda file: (not file.path.endswith(".py"), file.path))
    contents = [_content(file) for file in files]
    shown = zip(files[:_LISTED], contents, strict=False)
    key = digest(sorted(contents)) if files else ""
    return key, [_listing(file.path, content) for file, content in shown]


def _content(file: File) -> bytes:
    try:
        return file.read()
    except Unusable:
        return b"(It can't be read.)"


def _listing(path: str, content: bytes) -> Listing:
    if is_binary(content):
        return binary_listing(path, content)
    text = decode_utf8(content[:MAX_CHARACTERS], "replace")
    return Listing(path, text, is_python=path.endswith(".py"))
