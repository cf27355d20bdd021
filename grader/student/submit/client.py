"""Talking to `grade serve`. The link goes to its own address alone: no redirect is followed."""

import json
import time
from collections.abc import Callable
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import msgspec

from grader.errors import GraderError, MachineError, UsageError
from grader.report.receipt import Invitation, Receipt
from grader.student.submit.links import ServerLink
from grader.student.submit.upload import Upload

T = TypeVar("T")

_TIMEOUT_SECONDS = 60
_PATIENCE_SECONDS = 30  # for a server that goes away while a hand-in waits


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *args: object) -> None:
        return None


class ServerClient:
    """One student's way to hand in one exercise. A refusal is raised as a UsageError."""

    def __init__(self, link: ServerLink, exercise: str) -> None:
        self._link, self._url = link, f"{link.address}/api/{quote(exercise, safe='')}"
        # A proxy could read plain HTTP, which only ever goes to this machine.
        proxies: dict[str, str] | None = None if link.address.startswith("https:") else {}
        self._opener = build_opener(_NoRedirects, ProxyHandler(proxies))

    def invitation(self) -> Invitation:
        """Ask on what terms the student may hand in."""
        try:
            return self._ask("", Invitation)[0]
        except MachineError as error:
            raise GraderError(f"{error} Nothing was handed in.") from error

    def hand_in(self, upload: Upload) -> tuple[Receipt, bool]:
        """Send the work. Return its receipt, and whether it differs from the last hand-in."""
        try:
            receipt, status = self._ask(
                f"?{urlencode({'file': upload.name})}", Receipt, upload.content
            )
        except MachineError as error:
            advice = (
                "There is no receipt, so hand in again. The same work never costs a second try."
            )
            raise GraderError(f"{error} {advice}") from error
        return receipt, status == 201

    def latest(self, receipt: Receipt) -> Receipt:
        """Ask what has come of a hand-in by now."""
        return self._ask(f"/{receipt.number}", Receipt)[0]

    def wait_for(self, receipt: Receipt, say: Callable[[str], None]) -> Receipt:
        """Return the receipt once its hand-in has been graded, and `say` its place meanwhile."""
        started = heard = time.monotonic()
        place = 0
        while receipt.state == "waiting":
            if receipt.place not in (0, place) and (receipt.place > 1 or heard - started > 1):
                leave = "" if place else " Ctrl-C ends the waiting, and not the hand-in."
                say(receipt.shown_place + leave)
                place = receipt.place
            time.sleep(pause_for(receipt, time.monotonic() - started))
            try:
                receipt, heard = self.latest(receipt), time.monotonic()
            except MachineError as error:
                if time.monotonic() - heard > _PATIENCE_SECONDS:
                    advice = "Your hand-in is safe. To see its result, hand the same work in again."
                    raise GraderError(f"{error} {advice}") from error
        return receipt

    def _ask(self, path: str, shape: type[T], body: bytes | None = None) -> tuple[T, int]:
        headers = {"Authorization": f"Bearer {self._link.token}"}
        if body is not None:
            headers["Content-Type"] = "application/octet-stream"
        address = self._link.address
        try:
            request = Request(self._url + path, body, headers)
            with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                return msgspec.convert(json.load(response), shape), response.status
        except HTTPError as error:
            with error:
                is_ours = error.headers.get_content_type() == "text/plain"
                said = error.read(4000).decode(errors="replace") if is_ours else ""
            said = said or f"{address} answered: {error.code} {error.reason}."
            is_refusal = 400 <= error.code < 500 and (body is not None or error.code != 429)
            raise (UsageError if is_refusal else MachineError)(said) from error
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise MachineError(f"{address} can't be reached: {reason}.") from error
        except ValueError as error:
            raise GraderError(f"{address} doesn't answer as `grade serve` does.") from error


def pause_for(receipt: Receipt, waited: float) -> float:
    """Return how many seconds to let pass before asking again. A long queue is asked seldom."""
    return min(5, 0.08 + waited / 50 + max(0, receipt.place - 1) / 10)


def received(receipt: Receipt, upload: Upload, is_new: bool) -> str:
    """Return the sentences that acknowledge a hand-in."""
    when = f"hand-in {receipt.number}, received on {receipt.arrived}. Receipt: {receipt.code}."
    files = ", ".join(upload.holds)
    if is_new:
        return f"Sent {files} as {when}"
    return f"{files} is the same work as {when} It stands, and no try was spent."
