"""Sending a hand-in back to its student."""

from collections.abc import Sequence
from io import BytesIO
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Response

from grader.classroom.review.guard import as_download
from grader.submission.files import File


def send_back(files: Sequence[File], zip_name: str) -> Response:
    """Send one file under its own name, or several in a zip."""
    if len(files) == 1:
        return as_download(files[0].parts[-1], BytesIO(files[0].read()))
    stream = TemporaryFile()  # noqa: SIM115  The response closes it.
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.path, file.read())
    stream.seek(0)
    return as_download(zip_name, stream)
