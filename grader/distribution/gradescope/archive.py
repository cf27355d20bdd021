"""Building the autograder's zip."""

import base64
import hashlib
import io
import json
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import msgspec

from grader.distribution.delivery import Files
from grader.distribution.gradescope.options import OPTIONS_FILE, Options
from grader.distribution.release import BUNDLED
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.exercise.layout import course_files, exercise_files
from grader.report.gradescope import failure

_HERE = Path(__file__).parent
_SCRIPTS = "setup.sh", "run_autograder"
_MARGIN_SECONDS = 20


def build_zip(
    exercise: Exercise, minutes: int, options: Options, more_requirements: bytes = b""
) -> bytes:
    """Return the autograder's zip for one exercise. `minutes` is Gradescope's time limit."""
    if exercise.lacks_hidden_checks:
        raise UsageError("This is a students' copy. Build the zip where the hidden tests are.")
    paths = exercise_files(exercise)
    files = {f"course/{exercise.shown(path)}": path.read_bytes() for path in paths}
    for name in (*_SCRIPTS, "requirements.txt"):
        text = (_HERE / name).read_text("utf-8")  # which undoes a Windows checkout's line ends
        files[name] = text.replace("@SECONDS@", str(minutes * 60 - _MARGIN_SECONDS)).encode()
    files["more-requirements.txt"] = more_requirements
    files[OPTIONS_FILE] = msgspec.json.encode(options)
    files["failure.json"] = json.dumps(failure()).encode()
    return _zipped(files | _wheel())


def _wheel() -> Files:
    """Pack the running grader as a wheel, since there may be no checkout to build one from."""
    installed, package = distribution("gradewell"), BUNDLED.parent
    stem = f"gradewell-{installed.version}"
    files = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in course_files(package)
        if not path.is_relative_to(BUNDLED)
    }
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_hash(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    return {f"{stem}-py3-none-any.whl": _zipped(files)}


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def _zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode would be ignored
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
