"""Gradescope's "Export Submissions": numbered folders, and a file that says whose they are."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

import yaml

from grader.classroom.identity import NUMBER
from grader.classroom.lms.attempts import latest
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems.base import Lms, Plain
from grader.classroom.records import Student
from grader.errors import UsageError
from grader.submission.files import File

METADATA = "submission_metadata.yml"
METADATA_MB = 100

# It leaves every value as text, so a student number keeps its zeros, and it ignores Ruby's tags.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Gradescope(Lms):
    """Gradescope, which has a download, but no roster or upload that grade uses."""

    name = "gradescope"
    title = "Gradescope"

    def owns(self, entry: str) -> bool:
        return entry == METADATA or bool(re.fullmatch(r"submission_\d+", entry))

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
        submitters = next((_submitters(file) for file in files if file.path == METADATA), {})
        attempts: dict[str, list[Student]] = defaultdict(list)
        for found in Plain().students([file for file in files if file.path != METADATA], roster):
            if not submitters.get(found.key):
                yield found
            for student in submitters.get(found.key, []):
                student.files += found.files
        for students in submitters.values():
            for student in students:
                attempts[student.key].append(student)
        yield from map(latest, attempts.values())


def _submitters(metadata: File) -> dict[str, list[Student]]:
    """Read the students from the metadata, by the folder that has their work."""
    if metadata.size > METADATA_MB * 10**6:
        raise UsageError(f"{METADATA} is over {METADATA_MB} MB, which is too large to read.")
    try:
        entries = yaml.load(metadata.read(), _LOADER)
        return {folder: list(_students(folder, entry)) for folder, entry in entries.items()}
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise UsageError(
            f"{METADATA} is not as Gradescope writes it. Export the submissions again."
        ) from error


def _students(folder: str, entry: dict[str, Any]) -> Iterator[Student]:
    submitters = entry.get(":submitters") or []
    for submitter in submitters:
        name, sid, email = (submitter.get(key, "").strip() for key in (":name", ":sid", ":email"))
        yield Student(
            key=email or sid or f"{name}_{folder}",
            name=name,
            lms=Gradescope.name,
            lms_id=sid or email,
            submitted=_instant(str(entry.get(":created_at"))),
            group=folder if len(submitters) > 1 else "",
            email=email,
            ids={NUMBER: sid} if sid else {},
        )


def _instant(text: str) -> str:
    """Convert a time to UTC, which is also what YAML means by a time with no zone."""
    with suppress(yaml.YAMLError, ValueError):
        if isinstance(time := yaml.safe_load(text), datetime):
            time = time.replace(tzinfo=time.tzinfo or timezone.utc, microsecond=0)
            return str(time.astimezone(timezone.utc))
    return ""
