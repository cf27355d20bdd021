"""Finding one exercise's work among all that a student handed in."""

from grader.classroom.student import Student
from grader.course.exercise import Exercise
from grader.intake.files import File, Unusable, open_zips
from grader.intake.reading import from_files
from grader.intake.submission import Submission
from grader.report.code import MAX_CHARACTERS, Listing
from grader.storage import digest

_LISTED = 20  # files of work that could not be graded


def read_work(exercise: Exercise, student: Student) -> tuple[str, Submission]:
    """The path of the file to grade, and the submission. A UsageError says why there is none."""
    if student.doubt:
        raise Unusable(student.doubt)
    return from_files(exercise, student.files, rename=True)


def ungraded_work(student: Student) -> tuple[str, list[Listing]]:
    """A key for files that make no submission, and the first of them for a person to read."""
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
    if b"\0" in content:
        return Listing(path, f"({len(content):,} bytes that are not text)", is_python=False)
    text = content[:MAX_CHARACTERS].decode("utf-8-sig", errors="replace")
    return Listing(path, text, is_python=path.endswith(".py"))
