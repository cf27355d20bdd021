"""Sending files that students handed in. They are only ever downloads, and never pages."""

from collections.abc import Iterable
from io import BytesIO
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Response, send_file

from grader.submission.files import File

_KIND = "application/octet-stream"


def as_download(file: File) -> Response:
    """Send one file under its own name."""
    return send_file(BytesIO(file.read()), _KIND, as_attachment=True, download_name=file.parts[-1])


def as_zip(name: str, files: Iterable[File]) -> Response:
    """Send files in a zip with this name."""
    stream = TemporaryFile()  # noqa: SIM115  The response closes it.
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.path, file.read())
    stream.seek(0)
    return send_file(stream, _KIND, as_attachment=True, download_name=name)
