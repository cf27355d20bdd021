"""What `grade serve` tells `grade submit`, as JSON. It is all that the student may know."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Literal

from msgspec import Struct

from grader.report import Report

UPLOAD_MB = 50


def is_loopback(host: str | None) -> bool:
    """Return whether a host is this machine, so that a link needs no HTTPS to get there safely."""
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


class Invitation(Struct, frozen=True, kw_only=True):
    """What a student should know before they hand in."""

    course: str
    student: str
    terms: list[str]  # sentences on the due time and the tries
    files: list[str]  # what the exercise asks for beside its main file
    refusal: str = ""  # why a hand-in would be refused now


class Receipt(Struct, frozen=True, kw_only=True):
    """A hand-in that is safe on the server's disk, and what has come of it so far."""

    number: int  # among this student's hand-ins for the exercise
    code: str  # the start of a hash of its files
    arrived: str  # in words
    state: Literal["waiting", "graded", "not_graded"]
    place: int = 0  # in the queue, from 1. It is 0 once its turn has come
    remarks: list[str] = []  # on lateness, tries and what is not shown
    report: Report | None = None

    @property
    def shown_place(self) -> str:
        """Return a sentence on its place in the queue."""
        return f"It is number {self.place} in the queue." if self.place else "It is being graded."
